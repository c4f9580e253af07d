package input

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// maxLead is how far ahead of the server an input may be.
	maxLead = 500 * time.Millisecond
	// maxRepeat is how long the last input stands in for missing ones.
	maxRepeat = 100 * time.Millisecond
	// lostAfter is how many ticks an input may be missing before it counts as lost, and not as late.
	lostAfter = ringTicks / 2
)

// Stats counts inputs by their fate.
type Stats struct {
	Applied  uint64
	Late     uint64 // came after its tick
	Early    uint64 // came too long before its tick
	Lost     uint64 // never came
	Rejected uint64 // failed a check, in whole or in part
	// Corrected counts the moves refused in the casual tier.
	Corrected uint64
}

// Buffer holds one player's inputs until their ticks, and checks them.
type Buffer struct {
	stats *Stats
	rules *Rules
	rates ecs.Rates
	ring  ring
	// fates holds what the ring does not of each tick.
	fates                  [ringTicks]fate
	perPacket              uint64
	leadTicks, repeatTicks uint64

	first, newest uint64 // ticks received
	window        window[int32]
	report        Report
	heeded        bool // the client has seen the last overrule

	// The input last applied.
	standIn   []int32
	stamp     Stamp
	arrival   Arrival
	cooldowns cooldowns
	referee   referee
}

type fate struct {
	rejected bool
	// As in [Arrival], in SubTicks.
	wait, detour uint16
}

// Arrival says how an input reached the server.
type Arrival struct {
	// Wait is how long before its tick it came, plus the time for which it was held to fill its packet.
	Wait time.Duration
	// Detour is how much later than its own packet the one that brought it was sent.
	Detour time.Duration
}

// NewBuffer returns an empty buffer that counts in stats.
func NewBuffer(game *ecs.Game, stats *Stats) *Buffer {
	rates := game.Rates()
	b := &Buffer{
		stats: stats, rules: ecs.Extension[Rules](game), rates: rates, ring: newRing(game), perPacket: uint64(rates.TicksPerInput()),
		leadTicks: min(uint64(maxLead/rates.Tick()), ringTicks-lostAfter-1), repeatTicks: uint64(maxRepeat / rates.Tick()),
	}
	b.window, b.standIn = newWindow[int32](len(b.ring.format)), slices.Clone(b.ring.neutral)
	b.cooldowns, b.heeded = make(cooldowns, len(b.ring.input.Fields)), true
	return b
}

// Read reads a section that follows its tag. done is the last tick simulated,
// and arrival is where the server's clock stood when the packet came, in [SubTicks].
func (b *Buffer) Read(r *codec.Reader, done, arrival uint64) error {
	newest, count := stream.ReadCounter(r, done), uint64(r.Gamma())
	if r.Err() != nil || count > min(maxPerPacket, newest) {
		return stream.ErrMalformed
	}
	if count == 0 {
		return nil
	}
	b.time(newest, arrival)
	if newest > done+b.leadTicks {
		b.stats.Early += min(count, b.perPacket)
		return nil
	}
	// The repeats at the end are usually known, and need not even be decoded.
	for count > b.perPacket && b.ring.has(newest-count+1) {
		count--
	}
	b.window.depth = 0
	lead := max(int64(newest*SubTicks-arrival), 0)
	for tick := newest; tick > newest-count; tick-- {
		if tick == newest {
			r.Full(b.ring.format, b.window.now)
		} else {
			predictor, base := b.window.baselines()
			r.Delta(b.ring.format, predictor, b.window.now, base)
		}
		if r.Err() != nil {
			return stream.ErrMalformed
		}
		detour := min(int64((newest-tick)/b.perPacket*b.perPacket*SubTicks), lead)
		b.accept(tick, done, b.window.now, fate{wait: uint16(lead - detour), detour: uint16(detour)})
		b.window.slide()
	}
	return nil
}

// time keeps, for the next report, the packet that came latest for its tick.
func (b *Buffer) time(newest, arrival uint64) {
	r := &b.report
	if r.Tick == 0 || int64(arrival-newest*SubTicks) > int64(r.Arrival-r.Tick*SubTicks) {
		r.Tick, r.Arrival = newest, arrival
	}
	// A longer gap is an outage or a jump of the client's clock, which no margin would have covered.
	if missed := (newest - b.newest - 1) / b.perPacket; b.newest != 0 && missed <= MaxLost {
		r.Lost = max(r.Lost, int(missed))
	}
	b.newest = newest
}

func (b *Buffer) accept(tick, done uint64, lanes []int32, arrived fate) {
	fate := &b.fates[tick%ringTicks]
	switch {
	case tick+lostAfter <= done, b.ring.has(tick) && (tick <= done || fate.rejected):
	case tick <= done:
		b.stats.Late++
		b.ring.claim(tick)
	case !b.ring.valid(lanes):
		b.stats.Rejected++
		b.ring.claim(tick)
		fate.rejected = true
	case b.ring.has(tick) && slices.Equal(lanes, b.ring.at(tick)):
	default:
		// A changed input is timed afresh, or an early stand-in would buy a last-moment shot a longer rewind.
		*fate = arrived
		copy(b.ring.claim(tick), lanes)
		if b.first == 0 {
			b.first = tick
		}
	}
}

// Report returns what the client should be told at a tick, and starts the next report.
func (b *Buffer) Report(tick uint64) Report {
	if b.heeded && tick > b.report.Overruled+uint64(b.rates.Simulate) {
		b.report.Overruled = 0
	}
	report := b.report
	b.report = Report{Applied: report.Applied, Overruled: report.Overruled}
	return report
}

// Overrule notes that a server system has changed what the client predicts. In
// the casual tier the buffer sees that for itself.
func (b *Buffer) Overrule(tick uint64) {
	if b.rules.position == nil {
		b.report.Overruled = tick
	}
}

// Stamp returns the stamp of the input last applied, and how it arrived.
func (b *Buffer) Stamp() (Stamp, Arrival) { return b.stamp, b.arrival }
