package client

import (
	"math"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
)

const (
	// baseMargin is how early, in ticks, the oldest new input of a packet arrives on a clean link.
	baseMargin = 0.3
	// maxJitterMargin bounds what a delay spike can add to the margin.
	maxJitterMargin = 100 * time.Millisecond
	jitterMemory    = 8 * time.Second
	// lossMemory is how long after a lost packet the clock leaves time for its repeat.
	lossMemory = 30 * time.Second
	// probation is how long a new link is treated as lossy.
	probation = 3 * time.Second

	// The clock closes its error over easeTime, but never runs more than maxSkew off the server's rate.
	easeTime = 500 * time.Millisecond
	maxSkew  = 0.1
	// Past maxDrift, easing would take too long, and the clock jumps.
	maxDrift = 200 * time.Millisecond
	// maxCatchUp is the longest pause after which missed ticks are still run.
	maxCatchUp = 250 * time.Millisecond
)

// clock says which tick the client should be on. It leads the server's by just
// enough that inputs land before their ticks. Ticks here are fractional.
type clock struct {
	tickLength time.Duration
	perPacket  float64

	// arrival maps the time at which a packet is sent to the server's tick when it arrives.
	arrival  line
	measured bool
	jitter   float64 // a fading peak of lateness, in ticks
	lossEnds time.Duration

	now   time.Duration
	tick  float64
	speed float64 // ticks a second
	// dueAt is when each recently sent packet's newest tick came due.
	dueAt [256]struct {
		tick uint64
		at   time.Duration
	}
}

func newClock(rates ecs.Rates) clock {
	return clock{tickLength: rates.Tick(), perPacket: float64(rates.TicksPerInput()), arrival: newLine(rates)}
}

func (c *clock) ticks(d time.Duration) float64 { return float64(d) / float64(c.tickLength) }

// sawSnapshot gives the clock its first guess, which holds until a report comes.
func (c *clock) sawSnapshot(now time.Duration, tick uint64, rtt time.Duration) {
	if !c.measured {
		c.arrival.reset(now, float64(tick)+c.ticks(rtt))
		c.lossEnds = now + probation
	}
}

// sent notes that the packet whose newest input is for a tick has gone.
func (c *clock) sent(tick uint64) {
	entry := &c.dueAt[tick%uint64(len(c.dueAt))]
	// Timing the packet from when it was due makes a slow frame rate count as jitter.
	entry.tick, entry.at = tick, c.now-time.Duration((c.tick-float64(tick))/c.speed*float64(time.Second))
}

// steer takes in the server's report of when a packet arrived.
func (c *clock) steer(now time.Duration, report input.Report) {
	if report.Lost {
		c.lossEnds = now + lossMemory
	}
	entry := c.dueAt[report.Tick%uint64(len(c.dueAt))]
	if report.Tick == 0 || entry.tick != report.Tick || c.measured && entry.at <= c.arrival.at {
		return
	}
	arrival := (float64(report.Arrival) + 0.5) / input.SubTicks
	if !c.measured {
		c.arrival.reset(entry.at, arrival)
		c.measured = true
		return
	}
	fade := math.Exp(-float64(entry.at-c.arrival.at) / float64(jitterMemory))
	lateness := c.arrival.observe(entry.at, arrival)
	c.jitter = min(max(c.jitter*fade, lateness), c.ticks(maxJitterMargin))
}

// target returns the tick that the client should be on.
func (c *clock) target(now time.Duration) float64 {
	margin := baseMargin + c.jitter
	if now < c.lossEnds {
		margin += c.perPacket
	}
	return c.arrival.value(now) + c.perPacket - 1 + margin
}

// advance returns the newest tick that is due, and whether the clock jumped to it.
func (c *clock) advance(now time.Duration) (due uint64, jumped bool) {
	elapsed, target := max(now-c.now, 0), max(c.target(now), 1)
	c.now, c.tick = now, c.tick+c.speed*elapsed.Seconds()
	if jumped = elapsed > maxCatchUp || math.Abs(target-c.tick) > c.ticks(maxDrift); jumped {
		c.tick = target
	}
	c.speed = c.arrival.rate * (1 + min(max((target-c.tick)/c.ticks(easeTime), -maxSkew), maxSkew))
	return uint64(c.tick), jumped
}
