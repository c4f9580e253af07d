package replication

import (
	"math/bits"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// minPiece is how many records must lie together, on average, for copying them together to be quicker.
const minPiece = 4

// records is the encoded entities of one page in one form.
type records struct {
	key     uint64
	encoded uint64
	longest int
	heading code // the form's
	// run is the first slots asked for. They lie in order with their gaps, so
	// that viewers who want much the same get them in few copies.
	run   uint64
	spans [wire.PageSize]codec.Span

	parts     []part
	predictor codec.Predictor
}

func (r *records) size(slot int) int { return int(r.spans[slot].End - r.spans[slot].Start) }

// splice copies encoded records, as the rest of a list.
func (r *records) splice(w *codec.Writer, arena []byte, slots uint64) {
	if lone(slots) {
		slot := bits.TrailingZeros64(slots)
		w.Splice(arena, int(r.spans[slot].Start), r.size(slot))
		return
	}
	strays := slots ^ r.run
	if minPiece*bits.OnesCount64(strays) > bits.OnesCount64(slots) {
		w.SpliceList(arena, &r.spans, slots)
		return
	}
	for next := 0; slots != 0; {
		first := bits.TrailingZeros64(slots)
		ahead := strays &^ (1<<first - 1)
		piece := slots&(ahead&-ahead-1) | 1<<first
		last, gap := bits.Len64(piece)-1, &gapCodes[(first-next)&lastSlot]
		start := r.spans[first&lastSlot].Start
		gap.write(w)
		w.Splice(arena, int(start), int(r.spans[last&lastSlot].End-start))
		slots, next = slots^piece, last+1
	}
}

// fitting returns as many of the lowest slots as fit in room bits.
func (r *records) fitting(slots uint64, room int) uint64 {
	if bits.OnesCount64(slots)*(maxGapBits+r.longest) <= room {
		return slots
	}
	if slots == r.run && maxGapBits+int(r.spans[bits.Len64(slots)-1].End-r.spans[bits.TrailingZeros64(slots)].Start) <= room {
		return slots
	}
	left := slots
	for next := 0; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		if room -= int(gapCodes[slot-next].length) + r.size(slot); room < 0 {
			break
		}
		next = slot + 1
	}
	return slots &^ left
}
