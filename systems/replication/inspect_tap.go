package replication

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// usualSamples is how many records a tap aims to copy. It stops at twice that.
const usualSamples = 384

// Tap measures the records that a [Sender] sends, and copies a random few, from
// which [Tap.Fields] can tell later, on any goroutine, where their bits went.
type Tap struct {
	// Records counts them, and Bits is their size without their framing.
	Records, Bits uint64

	layers       []ecs.Layer
	random       rand.PCG
	stride, skip uint64
	samples      int
	sampledBits  int
	parts        []sampledPart
	lanes        []int32 // for each part, the present frame's and then each baseline's
}

type sampledPart struct {
	layer  int
	form   form
	guided bool
}

// NewTap returns a tap that expects about so many records.
func NewTap(game *ecs.Game, seed, expected uint64) *Tap {
	t := &Tap{layers: game.Layers(), stride: max(expected/usualSamples, 1)}
	t.random.Seed(seed, expected)
	return t
}

// note takes in some records of a page that have just been sent.
func (t *Tap) note(f form, r *records, slots uint64) {
	for ; slots != 0; slots &= slots - 1 {
		slot := bits.TrailingZeros64(slots)
		t.Records, t.Bits = t.Records+1, t.Bits+uint64(r.size(slot))
		if t.skip > 0 {
			t.skip--
		} else if t.samples < 2*usualSamples {
			// A fixed stride would fall in step with the order of the entities.
			t.skip = t.random.Uint64() % (2*t.stride - 1)
			t.samples, t.sampledBits = t.samples+1, t.sampledBits+r.size(slot)
			t.copy(f, r, slot)
		}
	}
}

func (t *Tap) copy(f form, r *records, slot int) {
	for _, p := range r.parts {
		if p.has>>slot&1 == 0 {
			continue
		}
		t.parts, t.lanes = append(t.parts, sampledPart{p.index, f, p.guided>>slot&1 != 0}), appendSlot(t.lanes, p.now, slot)
		for _, base := range p.base {
			t.lanes = appendSlot(t.lanes, base, slot)
		}
	}
}

func appendSlot(lanes []int32, rows []wire.Row, slot int) []int32 {
	for i := range rows {
		lanes = append(lanes, rows[i][slot])
	}
	return lanes
}

// FieldBits is one field's part of [Tap.Bits].
type FieldBits struct {
	Component, Field string
	Bits             float64
}

// Fields encodes the sample again, lane by lane, and scales it to all records.
// What the fields leave of [Tap.Bits] is generations, shapes and flags.
func (t *Tap) Fields() (fields []FieldBits) {
	for layer, sizes := range t.laneSizes() {
		if sizes == nil {
			continue
		}
		plan := t.layers[layer].Plan
		for _, f := range plan.Fields {
			// A predicted component has two layers, which count as one.
			at := slices.IndexFunc(fields, func(known FieldBits) bool { return known.Component == plan.Name && known.Field == f.Path })
			if at < 0 {
				at, fields = len(fields), append(fields, FieldBits{Component: plan.Name, Field: f.Path})
			}
			for _, size := range sizes[f.Lane:][:f.Width] {
				fields[at].Bits += float64(size) * float64(t.Bits) / float64(max(t.sampledBits, 1))
			}
		}
	}
	return fields
}

// laneSizes sums the sample's bits by layer and lane.
func (t *Tap) laneSizes() [][]int {
	sizes, values := make([][]int, len(t.layers)), t.lanes
	var rows, before []wire.Row
	for _, p := range t.parts {
		lanes := t.layers[p.layer].Plan.Lanes
		n := len(lanes)
		if sizes[p.layer] == nil {
			sizes[p.layer] = make([]int, n)
		}
		rows, before = slices.Grow(before[:0], 4*n)[:4*n], rows
		for i := range rows {
			rows[i][0] = values[i]
		}
		if values = values[len(rows):]; p.form.full() {
			for i, lane := range lanes {
				sizes[p.layer][i] += int(lane.Bits)
			}
			continue
		}
		predictor := codec.NewPredictor(p.form.ages())
		switch layer := &t.layers[p.layer]; {
		case p.guided:
			codec.GuidedSizes(sizes[p.layer], layer.Guide, &predictor, rows, rows[n:], before, before[n:], 0)
		case layer.Status:
			codec.StatusSizes(sizes[p.layer], lanes, rows, rows[n:], 0)
		default:
			codec.DeltaSizes(sizes[p.layer], lanes, &predictor, rows, &[3][]wire.Row{rows[n:], rows[2*n:], rows[3*n:]}, 0)
		}
	}
	return sizes
}
