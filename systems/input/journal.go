package input

import (
	"math"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
)

// note tells a journal what came of judging a tick's input. A replay takes that
// verdict as it stands, since it rests on when packets came.
func (b *Buffer) note(journal ecs.Journal, seat *ecs.Seat, suspicionBefore float32, moved bool) {
	if seat.Suspicion != suspicionBefore {
		journal.NoteLanes(ecs.EntrySuspicion, seat.ID(), unsafe.Slice((*int32)(unsafe.Pointer(&seat.Suspicion)), 1))
	}
	if moved {
		journal.NoteLanes(ecs.EntryMove, seat.ID(), b.standIn[b.layout.claims[0].first:])
	}
}

// Redo does to a world what [Buffer.Apply] noted, and reports whether the lanes suit the game.
func (b *Buffer) Redo(w *ecs.World, seat *ecs.Seat, kind ecs.Entry, lanes []int32) bool {
	switch {
	case kind == ecs.EntrySuspicion && len(lanes) == 1:
		seat.Suspicion = math.Float32frombits(uint32(lanes[0]))
	case kind == ecs.EntryInput && len(lanes) == len(b.layout.input.Lanes):
		copy(b.standIn, lanes)
		b.give(w, seat)
	case kind == ecs.EntryMove && len(b.layout.claims) > 0 && len(lanes) == len(b.standIn)-b.layout.claims[0].first:
		copy(b.standIn[b.layout.claims[0].first:], lanes)
		b.move(w, seat.Controls(), b.standIn)
	default:
		return false
	}
	return true
}
