package client

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
)

const (
	// baseMargin is how early, in ticks, the oldest new input of a packet arrives on a clean link.
	baseMargin = 0.3
	// lossMemory is how long after a loss the clock leaves time for the repeats that cover one like it.
	lossMemory = 30 * time.Second
	// probation is how long a new link is treated as lossy.
	probation = 3 * time.Second
	// maxGuess bounds the first guess at the round trip, which a lost handshake packet inflates.
	maxGuess = 450 * time.Millisecond
	// maxCatchUp is the longest pause after which missed ticks are still run.
	maxCatchUp = 250 * time.Millisecond
)

// inputClock says which tick the client should be on. It leads the server's by
// just enough that inputs land before their ticks. Its line maps the time at
// which a packet is sent to the server's tick when it arrives.
type inputClock struct {
	follower
	perPacket float64
	measured  bool
	dialed    time.Duration // when the handshake began
	guess     time.Duration // at the round trip, until measured
	// lossEnds holds until when to allow for one lost packet, and for two in a row.
	lossEnds [input.MaxLost]time.Duration
	// dueAt is when each recently sent packet's newest tick came due.
	dueAt [256]struct {
		tick uint64
		at   time.Duration
	}
}

func newInputClock(rates ecs.Rates) inputClock {
	return inputClock{follower: follower{line: newLine(rates), hurry: 3}, perPacket: float64(rates.TicksPerInput())}
}

// sawSnapshot gives the clock its first guess, which holds until a report comes.
func (c *inputClock) sawSnapshot(now time.Duration, tick uint64, rtt time.Duration) {
	if c.measured {
		return
	}
	// Until a packet is acknowledged, the handshake's two round trips are all there is to go by.
	c.guess = cmp.Or(rtt, c.guess, min((now-c.dialed)/2, maxGuess))
	c.line.reset(now, float64(tick)+c.ticks(c.guess))
	c.lossEnds[0] = now + probation
}

// ridePause starts timing afresh, since the server has stood still, and has the clock ease back to it.
func (c *inputClock) ridePause(now time.Duration) {
	c.measured, c.patientUntil = false, now+probation
	clear(c.dueAt[:])
}

// sent notes that the packet whose newest input is for a tick has gone.
func (c *inputClock) sent(tick uint64) {
	entry := &c.dueAt[tick%uint64(len(c.dueAt))]
	// Timing the packet from when it was due makes a slow frame rate count as jitter.
	entry.tick, entry.at = tick, c.now-time.Duration((c.tick-float64(tick))/c.speed*float64(time.Second))
}

// steer takes in the server's report of when a packet arrived.
func (c *inputClock) steer(now time.Duration, report input.Report) {
	for i := range report.Lost {
		c.lossEnds[i] = now + lossMemory
	}
	entry := c.dueAt[report.Tick%uint64(len(c.dueAt))]
	arrival := (float64(report.Arrival) + 0.5) / input.SubTicks
	switch {
	case report.Tick == 0 || entry.tick != report.Tick:
	case !c.measured:
		c.line.reset(entry.at, arrival)
		c.measured = true
	case entry.at > c.line.at:
		c.observe(entry.at, arrival, 1)
	}
}

// due returns the newest tick that is due, and whether the clock jumped to it.
func (c *inputClock) due(now time.Duration) (tick uint64, jumped bool) {
	lead := c.perPacket - 1 + baseMargin + c.jitter
	for _, ends := range c.lossEnds {
		if now < ends {
			lead += c.perPacket
		}
	}
	jumped = c.advance(now, lead, now-c.now > maxCatchUp)
	return uint64(c.tick), jumped
}

// viewClock says which moment of the server's past others are drawn at. Its line
// maps local time to the tick of the snapshot that arrives then.
type viewClock struct {
	follower
	ticksPerFrame, delay float64
	begun                bool
	paused               bool // the server has stood still, so the line is void
}

func newViewClock(rates ecs.Rates, delayFrames float64) viewClock {
	perFrame := float64(rates.TicksPerFrame())
	return viewClock{follower: follower{line: newLine(rates)}, ticksPerFrame: perFrame, delay: delayFrames * perFrame}
}

func (c *viewClock) sawSnapshot(now time.Duration, tick uint64) {
	if c.begun && !c.paused {
		c.observe(max(now, c.line.at), float64(tick), -1)
	} else {
		c.line.reset(now, float64(tick))
		c.begun, c.paused, c.speed = true, false, 0
	}
}

func (c *viewClock) update(now time.Duration) { c.advance(now, -c.delay-c.jitter, c.speed == 0) }

// frame returns the time at which others are drawn, in frames.
func (c *viewClock) frame() float64 { return c.tick / c.ticksPerFrame }
