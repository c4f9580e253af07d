package input

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// maxLead is how far ahead of the server an input may be.
	maxLead = 500 * time.Millisecond
	// maxRepeat is how long the last input stands in for missing ones.
	maxRepeat = 100 * time.Millisecond
	// lostAfter is how many ticks an input may be missing before it counts as lost, and not as late.
	lostAfter = queueTicks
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

// Intake is what the buffers of one world share.
type Intake struct {
	rules                  *Rules
	rates                  ecs.Rates
	layout                 layout
	perPacket              uint64
	leadTicks, repeatTicks uint64
	window                 window[int32]
}

// Buffer holds one player's inputs until their ticks, and checks them.
type Buffer struct {
	*Intake
	stats *Stats

	first, newest uint64 // ticks received
	report        Report
	heeded        bool // the client has seen the last overrule

	// The input last applied.
	wait, detour int32
	standIn      []int32

	queue     queue
	cooldowns cooldowns
	referee   referee
}

// Arrival says how an input reached the server.
type Arrival struct {
	// Wait is how long before its tick it came, plus the time for which it was held to fill its packet.
	Wait time.Duration
	// Detour is how much later than its own packet the one that brought it was sent.
	Detour time.Duration
}

// NewIntake returns an intake for a game, to be used by one goroutine.
func NewIntake(game *ecs.Game) *Intake {
	rates, layout := game.Rates(), newLayout(game)
	return &Intake{
		rules: ecs.Extension[Rules](game), rates: rates, layout: layout, window: newWindow[int32](len(layout.format)), perPacket: uint64(rates.TicksPerInput()),
		leadTicks: min(uint64(maxLead/rates.Tick()), queueTicks-1), repeatTicks: uint64(maxRepeat / rates.Tick()),
	}
}

// IntakeOf returns a world's intake.
func IntakeOf(w *ecs.World) *Intake {
	return ecs.StateOf(w, func(w *ecs.World) *Intake { return NewIntake(w.Game()) })
}

// NewBuffer returns an empty buffer that counts in stats.
func (in *Intake) NewBuffer(stats *Stats) *Buffer {
	return &Buffer{
		Intake: in, stats: stats, heeded: true, standIn: slices.Clone(in.layout.neutral),
		queue: newQueue(len(in.layout.format), int(in.leadTicks)), cooldowns: make(cooldowns, len(in.layout.input.Fields)),
	}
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
	b.queue.advance(done)
	// The repeats at the end are usually known, and need not even be decoded.
	for count > b.perPacket && b.queue.came(newest-count+1) {
		count--
	}
	b.window.depth = 0
	lead := max(int64(newest*SubTicks-arrival), 0)
	for tick, packet := newest, newest; tick > newest-count; tick-- {
		if tick == newest {
			r.Full(b.layout.format, b.window.now)
		} else {
			predictor, base := b.window.baselines()
			r.Delta(b.layout.format, predictor, b.window.now, base)
		}
		if r.Err() != nil {
			return stream.ErrMalformed
		}
		if packet-tick == b.perPacket {
			packet = tick
		}
		detour := min(int64((newest-packet)*SubTicks), lead)
		b.accept(tick, b.window.now, uint16(lead-detour), uint16(detour))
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

func (b *Buffer) accept(tick uint64, lanes []int32, wait, detour uint16) {
	q := &b.queue
	if tick <= q.done {
		if tick+lostAfter > q.done && !q.came(tick) {
			b.stats.Late++
			q.cameLate(tick)
		}
		return
	}
	held := q.find(tick)
	if held == nil {
		held = q.add(tick)
	} else if held.rejected() || slices.Equal(lanes, held.lanes()) {
		return
	}
	if !b.layout.valid(lanes) {
		b.stats.Rejected++
		held[rejectedLane] = 1
		return
	}
	// A changed input is timed afresh, or an early stand-in would buy a last-moment shot a longer rewind.
	held[waitLane], held[detourLane], held[rejectedLane] = int32(wait), int32(detour), 0
	copy(held.lanes(), lanes)
	if b.first == 0 {
		b.first = tick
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

// Progress returns the ticks that a [Report] would now give as applied and as overruled.
func (b *Buffer) Progress() (applied, overruled uint64) { return b.report.Applied, b.report.Overruled }

// Overrule notes that a server system has changed what the client predicts. In
// the casual tier the buffer sees that for itself.
func (b *Buffer) Overrule(tick uint64) {
	if b.rules.position == nil {
		b.report.Overruled = tick
	}
}

// Stamp returns the stamp of the input last applied, and how it arrived.
func (b *Buffer) Stamp() (stamp Stamp, arrival Arrival) {
	b.layout.stamp.Dequantize(wire.Bytes(&stamp), b.layout.stamp.of(b.standIn))
	subTick := b.rates.Tick() / SubTicks
	return stamp, Arrival{time.Duration(b.wait) * subTick, time.Duration(b.detour) * subTick}
}
