package input

import (
	"errors"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// Handover is a [Buffer] on its way to another process.
type Handover struct {
	// Waiting is the inputs whose ticks have yet to come.
	Waiting            []Waiting
	StandIn            []int32
	Cooldowns          []uint64
	Applied, Overruled uint64
	Heeded             bool

	// The casual tier's referee.
	Entity      ecs.Entity
	Accepted    []byte
	Judged      uint64
	Speed       float32
	From, Pacer ecs.Vec3
	Since       uint64
}

// Waiting is one input in a [Handover].
type Waiting struct {
	Tick         uint64
	Lanes        []int32
	Wait, Detour uint16
}

// Handover returns the buffer's state. done is the last tick simulated.
func (b *Buffer) Handover(done uint64) Handover {
	r := &b.referee
	h := Handover{
		StandIn: slices.Clone(b.standIn), Cooldowns: slices.Clone(b.cooldowns), Applied: b.report.Applied, Overruled: b.report.Overruled, Heeded: b.heeded,
		Entity: r.entity, Accepted: slices.Clone(r.accepted), Judged: r.tick, Pacer: r.pacer, Speed: r.stride.speed, From: r.stride.from, Since: r.stride.tick,
	}
	for tick := done + 1; tick <= done+b.leadTicks; tick++ {
		if held := b.queue.find(tick); held != nil && !held.rejected() {
			h.Waiting = append(h.Waiting, Waiting{tick, slices.Clone(held.lanes()), uint16(held[waitLane]), uint16(held[detourLane])})
		}
	}
	return h
}

// Adopt makes an empty buffer go on from another's handover.
func (b *Buffer) Adopt(done uint64, h Handover) error {
	misfit := func(w Waiting) bool { return len(w.Lanes) != len(b.standIn) || w.Tick > done+b.leadTicks }
	if len(h.StandIn) != len(b.standIn) || len(h.Cooldowns) != len(b.cooldowns) || slices.ContainsFunc(h.Waiting, misfit) || !b.layout.valid(h.StandIn) {
		return errors.New("its inputs are malformed")
	}
	b.standIn, b.cooldowns, b.report, b.heeded = h.StandIn, h.Cooldowns, Report{Applied: h.Applied, Overruled: h.Overruled}, h.Heeded
	b.referee = referee{
		entity: h.Entity, accepted: h.Accepted, tick: h.Judged, pacer: h.Pacer, excused: true,
		stride: stride{from: h.From, tick: h.Since, speed: h.Speed, path: unknownPath},
	}
	b.queue.advance(done)
	for _, w := range h.Waiting {
		b.accept(w.Tick, w.Lanes, w.Wait, w.Detour)
	}
	return nil
}

// NewReleased returns a buffer for a seat whose player is away. It lets go of
// the seat's present input, but for angles and what is tagged keep.
func NewReleased(w *ecs.World, seat *ecs.Seat) *Buffer {
	b := IntakeOf(w).NewBuffer(new(Stats))
	if b.layout.input.Plan != nothing {
		if value := w.Raw().Peek(seat.Controls(), b.layout.input.component); value != nil {
			b.layout.input.Quantize(b.standIn, value)
			b.release(true)
		}
	}
	return b
}
