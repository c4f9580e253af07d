package replication

import (
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// usualForms is how many sets of records a frame can have before the encoder must grow.
	usualForms = 384
	recentBits = 12
)

// encoder encodes each record of a frame at most once, for all who need it.
type encoder struct {
	frames *ecs.Frames
	layers [ecs.Audiences][]layer

	index  map[uint64]*records
	recent [1 << recentBits]*records // by a hash of the key, to spare most looks in index
	pool   []*records                // the first len(index) are in use
	arena  []byte                    // every record's bits
}

// layer is what encoding needs of an [ecs.Layer].
type layer struct {
	index     int
	component ecs.ComponentID
	lanes     []codec.Lane
	status    bool
	guide     *codec.Guide
}

// part is one layer of a page, in the present frame and in the baselines.
type part struct {
	*layer
	has    uint64
	guided uint64 // the slots whose velocity is in the part before
	now    []wire.Row
	base   [3][]wire.Row
}

func newEncoder(frames *ecs.Frames) encoder {
	e := encoder{frames: frames, index: make(map[uint64]*records, usualForms)}
	for i, l := range frames.World().Game().Layers() {
		for audience, gets := range l.For {
			if gets {
				e.layers[audience] = append(e.layers[audience], layer{i, l.Component, l.Plan.Lanes, l.Status, l.Guide})
			}
		}
	}
	return e
}

func (e *encoder) reset() {
	for _, r := range e.pool[:len(e.index)] {
		r.key = 0 // no record is of page 0
	}
	clear(e.index)
	e.arena = e.arena[:0]
}

// records returns a page's records in a form, with at least these slots encoded.
func (e *encoder) records(page int, f form, slots uint64) *records {
	const scatter = 0x9E3779B97F4A7C15
	key := uint64(page)<<32 | uint64(f)
	recent := &e.recent[key*scatter>>(64-recentBits)]
	r := *recent
	if r == nil || r.key != key {
		if r = e.index[key]; r == nil {
			r = e.add(key, page, f)
		}
		*recent = r
	}
	if missing := slots &^ r.encoded; missing != 0 {
		e.encode(r, page, f, missing)
	}
	return r
}

func (e *encoder) add(key uint64, page int, f form) *records {
	if len(e.index) == len(e.pool) {
		e.grow()
	}
	r := e.pool[len(e.index)]
	e.index[key] = r
	r.key, r.encoded, r.longest, r.heading = key, 0, 0, f.code()
	if e.findParts(r, page, f); !f.full() {
		r.predictor = codec.NewPredictor(f.ages())
	}
	return r
}

func (e *encoder) grow() {
	batch := make([]records, max(len(e.pool)/2, usualForms))
	most := max(len(e.layers[ecs.ToOwner]), len(e.layers[ecs.ToTeam]))
	parts := make([]part, len(batch)*most)
	for i := range batch {
		batch[i].parts = parts[i*most:][:0:most]
		e.pool = append(e.pool, &batch[i])
	}
}

// findParts lists the audience's layers that anything in the page has.
func (e *encoder) findParts(r *records, number int, f form) {
	page := e.frames.Newest().Pages[number]
	bases := [3]*ecs.Page{page, page, page}
	for i := range bases {
		if age := f.age(i); age != 0 {
			bases[i] = e.frames.At(e.frames.Newest().Number - uint64(age)).Pages[number]
		} else if i > 0 {
			bases[i] = bases[i-1]
		}
	}
	r.parts = r.parts[:0]
	for i := range e.layers[f.audience()] {
		layer := &e.layers[f.audience()][i]
		if has := page.Has[layer.component]; has != 0 && len(layer.lanes) > 0 {
			r.parts = r.parts[:len(r.parts)+1]
			p := &r.parts[len(r.parts)-1]
			p.layer, p.has, p.guided, p.now = layer, has, 0, page.Layers[layer.index]
			if before := len(r.parts) - 2; layer.guide != nil && before >= 0 && r.parts[before].index == layer.index-1 {
				p.guided = has & r.parts[before].has
			}
			for i, base := range &bases {
				p.base[i] = base.Layers[layer.index]
			}
		}
	}
}

func (e *encoder) encode(r *records, number int, f form, slots uint64) {
	used := len(e.arena)
	e.arena = slices.Grow(e.arena, bits.OnesCount64(slots)*transport.MaxPayload+codec.Slack)
	var w codec.Writer
	w.Reset(e.arena[used:cap(e.arena)])

	for left, next := slots, 0; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		gapCodes[slot-next].write(&w)
		start := w.Len()
		if f.full() {
			e.full(&w, r, e.frames.Newest().Pages[number], f.audience(), slot)
		} else {
			e.delta(&w, r, slot)
		}
		r.spans[slot] = codec.Span{Start: uint32(8*used + start), End: uint32(8*used + w.Len())}
		r.longest, next = max(r.longest, w.Len()-start), slot+1
	}
	if r.encoded == 0 {
		r.run = slots
	}
	r.encoded |= slots
	e.arena = e.arena[:used+len(w.Bytes())]
}

func (e *encoder) full(w *codec.Writer, r *records, page *ecs.Page, audience ecs.Audience, slot int) {
	w.Gamma(uint32(page.Generations[slot]))
	for layers := range slices.Chunk(e.layers[audience], 56) {
		var shape uint64
		for i := range layers {
			shape |= page.Has[layers[i].component] >> slot & 1 << i
		}
		w.Bits(shape, uint(len(layers)))
	}
	for i := range r.parts {
		if p := &r.parts[i]; p.has>>slot&1 != 0 {
			w.Full(p.lanes, p.now, slot)
		}
	}
}

func (e *encoder) delta(w *codec.Writer, r *records, slot int) {
	for i := range r.parts {
		switch p := &r.parts[i]; {
		case p.has>>slot&1 == 0:
		case p.guided>>slot&1 != 0:
			w.Guided(p.guide, &r.predictor, p.now, p.base[0], r.parts[i-1].now, r.parts[i-1].base[0], slot)
		case p.status:
			w.Status(p.lanes, p.now, p.base[0], slot)
		default:
			w.Delta(p.lanes, &r.predictor, p.now, &p.base, slot)
		}
	}
}

// source returns the arena with the slack that splicing needs.
func (e *encoder) source() []byte { return e.arena[:cap(e.arena)] }
