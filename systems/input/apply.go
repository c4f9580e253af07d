package input

import (
	"github.com/tickwire/tickwire/ecs"
)

// Apply gives the entity that a seat controls its input for the world's next
// tick. If the input is missing, held controls repeat briefly and then release;
// pulses never repeat.
func (b *Buffer) Apply(w *ecs.World, seat *ecs.Seat) {
	tick, suspicion := w.Tick()+1, seat.Suspicion
	b.queue.advance(w.Tick())
	if b.first != 0 && tick >= b.first+lostAfter && !b.queue.came(tick-lostAfter) {
		b.stats.Lost++
	}
	lanes := b.take(seat, tick)
	if lanes == nil {
		b.release(tick-b.report.Applied > b.repeatTicks)
	}
	moved := b.rules.position != nil && b.judge(w, seat, tick, lanes)
	if journal := w.Raw().Journal(); journal != nil {
		b.note(journal, seat, suspicion, moved)
	}
	b.give(w, seat)
}

// give writes the input that stands to the entity that a seat controls.
func (b *Buffer) give(w *ecs.World, seat *ecs.Seat) {
	if b.layout.input.Plan == nothing {
		return
	}
	if value := w.Raw().Bytes(seat.Controls(), b.layout.input.component); value != nil {
		if journal := w.Raw().Journal(); journal != nil {
			journal.NoteLanes(ecs.EntryInput, seat.ID(), b.layout.input.of(b.standIn))
		}
		b.layout.input.Dequantize(value, b.standIn)
		b.check(w, seat, value)
	}
}

// take makes a tick's input the one that stands, and returns its lanes; or nil if there is none.
func (b *Buffer) take(seat *ecs.Seat, tick uint64) []int32 {
	held := b.queue.find(tick)
	if held == nil {
		return nil
	}
	if held.rejected() {
		seat.Suspicion++
		return nil
	}
	b.stats.Applied++
	b.report.Applied, b.wait, b.detour = tick, held[waitLane], held[detourLane]
	copy(b.standIn, held.lanes())
	if b.cooldowns.enforce(&b.layout, b.rates, tick, b.standIn) {
		b.stats.Rejected++
		seat.Suspicion++
	}
	return b.standIn
}

// release lets go of pulses, or of all but angles and what is tagged keep.
func (b *Buffer) release(all bool) {
	for i := range b.layout.input.Fields {
		if f := &b.layout.input.Fields[i]; f.Pulse || all && !f.Keep {
			b.layout.release(b.standIn, f)
		}
	}
}

// check runs the tests that depend on the world. An honest client can fail
// them, having acted on old news, so they raise no suspicion.
func (b *Buffer) check(w *ecs.World, seat *ecs.Seat, value []byte) {
	for _, i := range b.layout.owned {
		if f := &b.layout.input.Fields[i]; f.Raw(value) != 0 && w.SeatOf(ecs.Entity(f.Raw(value))) != seat {
			b.stats.Rejected++
			f.SetRaw(value, 0)
		}
	}
	for _, valid := range b.rules.Validators {
		if !valid(w, seat, value) {
			b.stats.Rejected++
			clear(value)
			return
		}
	}
}
