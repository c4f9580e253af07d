// Package input carries a player's inputs to the server: one for every tick,
// each sent three times so that a lost packet loses none.
package input

import (
	"math"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// packetsRepeated is how many earlier packets' inputs each packet repeats.
	packetsRepeated = 2
	maxPerPacket    = (1 + packetsRepeated) * ecs.MaxTicksPerInput
	// StampSubTicks is the parts of a tick in which a view time is given.
	StampSubTicks = 64
)

// Stamp says what a client was looking at when it chose an input.
type Stamp struct {
	// Behind is how far before the input's tick others were drawn, in [StampSubTicks].
	Behind uint16
	// Frames is how far before the input's frame the newest snapshot was.
	Frames uint8
	// Claims says that the input carries the client's own components.
	Claims bool
	// Stretch is how far the outer rings' delay had followed the link's divisor: the eased divisor, less one.
	Stretch float32 `net:"min=0,max=7,step=1/256"`
}

// Frame returns the newest frame that the client had, for an input of a tick.
func (s Stamp) Frame(tick uint64, rates ecs.Rates) uint64 {
	frame := tick / uint64(rates.TicksPerFrame())
	return frame - min(uint64(s.Frames), frame)
}

// piece is one struct's share of the lanes of a tick.
type piece struct {
	*wire.Plan
	component ecs.ComponentID
	first     int
}

func (p piece) of(lanes []int32) []int32 { return lanes[p.first:][:len(p.Lanes)] }

// layout is what a client sends for each tick, as lanes: the game's
// input, then a [Stamp] if the game rewinds or is casual, then the claims.
type layout struct {
	input, stamp piece
	claims       []piece
	format       []codec.Lane
	neutral      []int32
	// The input's fields that are tagged cooldown, and owned, by their place.
	cooled, owned []int
}

// A game with no input still sends packets, for their acks and to keep time.
var nothing = new(wire.Plan)

var stampPlan, _ = wire.NewPlan(reflect.TypeFor[Stamp]())

func newLayout(game *ecs.Game) (l layout) {
	add := func(plan *wire.Plan, id ecs.ComponentID) piece {
		p := piece{plan, id, len(l.format)}
		l.format, l.neutral = append(l.format, plan.Lanes...), append(l.neutral, make([]int32, len(plan.Lanes))...)
		plan.Quantize(p.of(l.neutral), make([]byte, plan.Size))
		return p
	}
	l.input, l.stamp = add(nothing, 0), add(nothing, 0)
	if c := game.Input(); c != nil {
		l.input = add(c.Plan, c.ID)
	}
	if slices.ContainsFunc(game.Components(), func(c ecs.ComponentInfo) bool { return c.Policy&(ecs.Rewound|ecs.ClientOwned) != 0 }) {
		l.stamp = add(stampPlan, 0)
	}
	for _, c := range game.Components() {
		if c.Policy&ecs.ClientOwned != 0 {
			l.claims = append(l.claims, add(c.Plan, c.ID))
		}
	}
	for i, f := range l.input.Fields {
		if f.Cooldown != 0 {
			l.cooled = append(l.cooled, i)
		}
		if f.Owned {
			l.owned = append(l.owned, i)
		}
	}
	return l
}

// valid reports whether every value in a tick's lanes is finite and in range.
func (l *layout) valid(lanes []int32) bool {
	return l.input.Invalid(l.input.of(lanes)) == nil &&
		!slices.ContainsFunc(l.claims, func(p piece) bool { return p.Invalid(p.of(lanes)) != nil })
}

// release returns one field of the input to its zero value.
func (l *layout) release(lanes []int32, f *wire.Field) {
	copy(lanes[f.Lane:][:f.Width], l.neutral[f.Lane:])
}

// cooldowns holds, for each field of the input, the tick from which it may fire again.
type cooldowns []uint64

// enforce releases the pulses that fire too soon, and reports whether there were any.
func (c cooldowns) enforce(l *layout, rates ecs.Rates, tick uint64, lanes []int32) (tooSoon bool) {
	for _, i := range l.cooled {
		switch f := &l.input.Fields[i]; {
		case slices.Equal(lanes[f.Lane:][:f.Width], l.neutral[f.Lane:][:f.Width]):
		case tick < c[i]:
			l.release(lanes, f)
			tooSoon = true
		default:
			c[i] = tick + uint64(math.Round(f.Cooldown*float64(rates.Simulate)))
		}
	}
	return tooSoon
}

// Inputs go newest first, and each is coded against the up to three that
// follow it in time. predictors is indexed by how many of those there are.
var predictors = [...]codec.Predictor{
	1: codec.NewPredictor(codec.Ages{1}),
	2: codec.NewPredictor(codec.Ages{1, 2}),
	3: codec.NewPredictor(codec.Ages{1, 2, 3}),
}

// window is the input being coded and the three coded before it.
type window[T any] struct {
	now    []T
	base   [3][]T
	depth  int
	padded [3][]T // base, with the last one present standing in for those absent
}

func newWindow[T any](lanes int) window[T] {
	blank := make([]T, lanes)
	return window[T]{now: blank, base: [3][]T{slices.Clone(blank), slices.Clone(blank), slices.Clone(blank)}}
}

// slide makes the input just coded the newest baseline.
func (w *window[T]) slide() {
	w.now, w.base[0], w.base[1], w.base[2] = w.base[2], w.now, w.base[0], w.base[1]
	w.depth = min(w.depth+1, len(w.base))
}

func (w *window[T]) baselines() (*codec.Predictor, *[3][]T) {
	w.padded[0], w.padded[1], w.padded[2] = w.base[0], w.base[min(1, w.depth-1)], w.base[w.depth-1]
	return &predictors[w.depth], &w.padded
}
