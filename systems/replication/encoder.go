package replication

import (
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// usualForms is how many sets of records a frame can have before the encoder must grow.
const usualForms = 384

// encoder encodes each record of a frame at most once, for all who need it.
type encoder struct {
	frames *ecs.Frames
	layers [ecs.Audiences][]layer

	index map[uint64]*records
	pool  []*records // the first len(index) are in use
	arena []byte     // every record's bits
	parts []part
}

// layer is what encoding needs of an [ecs.Layer].
type layer struct {
	index     int
	component ecs.ComponentID
	lanes     []codec.Lane
}

// records is the encoded entities of one page in one form.
type records struct {
	encoded uint64
	longest int
	// run is the first slots asked for, with their gaps, which viewers who want
	// exactly those get in one copy.
	run     uint64
	runSpan span
	spans   [wire.PageSize]span
}

// span is a range of the arena's bits.
type span struct{ start, bits uint32 }

// part is one layer of a page, in the present frame and in the baselines.
type part struct {
	layer int
	has   uint64
	lanes []codec.Lane
	now   []wire.Row
	base  [3][]wire.Row
}

func newEncoder(frames *ecs.Frames) encoder {
	e := encoder{frames: frames, index: make(map[uint64]*records, usualForms)}
	for i, l := range frames.World().Game().Layers() {
		for audience, gets := range l.For {
			if gets {
				e.layers[audience] = append(e.layers[audience], layer{i, l.Component, l.Plan.Lanes})
			}
		}
	}
	return e
}

func (e *encoder) reset() {
	clear(e.index)
	e.arena = e.arena[:0]
}

// records returns a page's records in a form, with at least these slots encoded.
func (e *encoder) records(page int, f form, slots uint64) *records {
	key := uint64(page)<<32 | uint64(f.audience)<<24 | uint64(f.ages[0])<<16 | uint64(f.ages[1])<<8 | uint64(f.ages[2])
	r := e.index[key]
	if r == nil {
		if len(e.index) == len(e.pool) {
			batch := make([]records, max(len(e.pool)/2, usualForms))
			for i := range batch {
				e.pool = append(e.pool, &batch[i])
			}
		}
		r = e.pool[len(e.index)]
		r.encoded, r.longest = 0, 0
		e.index[key] = r
	}
	if missing := slots &^ r.encoded; missing != 0 {
		e.encode(r, page, f, missing)
	}
	return r
}

func (e *encoder) encode(r *records, number int, f form, slots uint64) {
	page := e.frames.Newest().Pages[number]
	e.findParts(number, page, f, slots)
	var predictor codec.Predictor
	if !f.full() {
		predictor = codec.NewPredictor(f.ages)
	}
	used := len(e.arena)
	e.arena = slices.Grow(e.arena, bits.OnesCount64(slots)*transport.MaxPayload+codec.Slack)
	var w codec.Writer
	w.Reset(e.arena[used:cap(e.arena)])

	for left, next := slots, 0; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		w.Gamma(uint32(slot - next))
		start := w.Len()
		if f.full() {
			e.full(&w, page, f.audience, slot)
		} else {
			e.delta(&w, &predictor, slot)
		}
		r.spans[slot] = span{uint32(8*used + start), uint32(w.Len() - start)}
		r.longest, next = max(r.longest, w.Len()-start), slot+1
	}
	if r.encoded == 0 {
		r.run, r.runSpan = slots, span{uint32(8 * used), uint32(w.Len())}
	}
	r.encoded |= slots
	e.arena = e.arena[:used+len(w.Bytes())]
}

// findParts lists the audience's layers that any of these slots has.
func (e *encoder) findParts(number int, page *ecs.Page, f form, slots uint64) {
	e.parts = e.parts[:0]
	bases := [3]*ecs.Page{page, page, page}
	for i, age := range f.ages {
		if age != 0 {
			bases[i] = e.frames.At(e.frames.Newest().Number - uint64(age)).Pages[number]
		} else if i > 0 {
			bases[i] = bases[i-1]
		}
	}
	for _, layer := range e.layers[f.audience] {
		if has, i := page.Has[layer.component]&slots, layer.index; has != 0 && len(layer.lanes) > 0 {
			base := [3][]wire.Row{bases[0].Layers[i], bases[1].Layers[i], bases[2].Layers[i]}
			e.parts = append(e.parts, part{i, has, layer.lanes, page.Layers[i], base})
		}
	}
}

func (e *encoder) full(w *codec.Writer, page *ecs.Page, audience ecs.Audience, slot int) {
	w.Gamma(uint32(page.Generations[slot]))
	for layers := range slices.Chunk(e.layers[audience], 56) {
		var shape uint64
		for i := range layers {
			shape |= page.Has[layers[i].component] >> slot & 1 << i
		}
		w.Bits(shape, uint(len(layers)))
	}
	for i := range e.parts {
		if p := &e.parts[i]; p.has>>slot&1 != 0 {
			w.Full(p.lanes, p.now, slot)
		}
	}
}

func (e *encoder) delta(w *codec.Writer, predictor *codec.Predictor, slot int) {
	for i := range e.parts {
		if p := &e.parts[i]; p.has>>slot&1 != 0 {
			w.Delta(p.lanes, predictor, p.now, &p.base, slot)
		}
	}
}

// splice copies encoded records, each after its gap.
func (e *encoder) splice(w *codec.Writer, r *records, slots uint64) {
	arena := e.arena[:cap(e.arena)]
	if slots == r.run {
		w.Splice(arena, int(r.runSpan.start), int(r.runSpan.bits))
		return
	}
	for next := 0; slots != 0; slots &= slots - 1 {
		slot := bits.TrailingZeros64(slots)
		w.Bits(codec.GammaCode(uint32(slot - next)))
		w.Splice(arena, int(r.spans[slot].start), int(r.spans[slot].bits))
		next = slot + 1
	}
}

func (r *records) size(slot int) int { return int(r.spans[slot].bits) }

// fitting returns as many of the lowest slots as fit in room bits.
func (r *records) fitting(slots uint64, room int) uint64 {
	if slots == r.run && int(r.runSpan.bits) <= room || bits.OnesCount64(slots)*(maxGapBits+r.longest) <= room {
		return slots
	}
	left := slots
	for next := 0; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		_, gap := codec.GammaCode(uint32(slot - next))
		if room -= int(gap) + r.size(slot); room < 0 {
			break
		}
		next = slot + 1
	}
	return slots &^ left
}
