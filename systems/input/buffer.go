package input

import (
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
	Rejected uint64 // held a value out of range
}

// Buffer holds one player's inputs until their ticks.
type Buffer struct {
	stats                  *Stats
	ring                   ring
	perPacket              uint64
	leadTicks, repeatTicks uint64

	rejected      [ringTicks]bool
	first, newest uint64 // ticks received
	report        Report
	window        window[int32]
	standIn       []int32
	neutral       []int32
}

// NewBuffer returns an empty buffer that counts in stats.
func NewBuffer(game *ecs.Game, stats *Stats) *Buffer {
	rates := game.Rates()
	b := &Buffer{
		stats: stats, ring: newRing(game), perPacket: uint64(rates.TicksPerInput()),
		leadTicks: min(uint64(maxLead/rates.Tick()), ringTicks-lostAfter-1), repeatTicks: uint64(maxRepeat / rates.Tick()),
	}
	lanes := len(b.ring.plan.Lanes)
	b.window, b.standIn, b.neutral = newWindow[int32](lanes), make([]int32, lanes), make([]int32, lanes)
	b.ring.plan.Quantize(b.neutral, make([]byte, b.ring.plan.Size))
	copy(b.standIn, b.neutral)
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
	for tick := newest; tick > newest-count; tick-- {
		if tick == newest {
			r.Full(b.ring.plan.Lanes, b.window.now)
		} else {
			predictor, base := b.window.baselines()
			r.Delta(b.ring.plan.Lanes, predictor, b.window.now, &base)
		}
		if r.Err() != nil {
			return stream.ErrMalformed
		}
		b.accept(tick, done, b.window.now)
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
	r.Lost = r.Lost || b.newest != 0 && newest > b.newest+b.perPacket
	b.newest = newest
}

func (b *Buffer) accept(tick, done uint64, lanes []int32) {
	switch {
	case tick+lostAfter <= done, b.ring.has(tick) && (tick <= done || b.rejected[tick%ringTicks]):
	case tick <= done:
		b.stats.Late++
		b.ring.claim(tick)
	case b.ring.plan.Invalid(lanes) != nil:
		b.stats.Rejected++
		b.ring.claim(tick)
		b.rejected[tick%ringTicks] = true
	default:
		copy(b.ring.claim(tick), lanes)
		b.rejected[tick%ringTicks] = false
		if b.first == 0 {
			b.first = tick
		}
	}
}

// Apply puts a tick's input in value, which is nil if the seat controls nothing.
// If the input is missing, held controls repeat briefly and then release; pulses never repeat.
func (b *Buffer) Apply(tick uint64, value []byte) {
	if b.first != 0 && tick >= b.first+lostAfter && !b.ring.has(tick-lostAfter) {
		b.stats.Lost++
	}
	if b.ring.has(tick) && !b.rejected[tick%ringTicks] {
		b.stats.Applied++
		b.report.Applied = tick
		copy(b.standIn, b.ring.at(tick))
	} else {
		b.release(tick-b.report.Applied > b.repeatTicks)
	}
	if value != nil {
		b.ring.plan.Dequantize(value, b.standIn)
	}
}

// release lets go of pulses, or of all but where the player looks.
func (b *Buffer) release(all bool) {
	for i := range b.ring.plan.Fields {
		if f := &b.ring.plan.Fields[i]; f.Pulse || all && !f.Turns() {
			copy(b.standIn[f.Lane:][:f.Width], b.neutral[f.Lane:])
		}
	}
}

// Report returns what the client should be told, and starts the next report.
func (b *Buffer) Report() Report {
	report := b.report
	b.report = Report{Applied: report.Applied}
	return report
}
