package ecs

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/simd"
)

// Space is a spatial index of the entities that have one position component.
// Its queries allocate nothing, and may be nested.
type Space struct {
	world     *World
	component ComponentID
	chosen    selection
	axes      []wire.Scalar
	synced    uint64 // the store's epoch at the last refresh
	pages     []*SpacePage
	bounds    []bounds // by page
	grids     [gridLevels]*grid

	touched bitset.BitSet
	values  []byte
	points  simd.Points
}

// SpacePage is the positions of one page of entities, for vector passes.
type SpacePage struct {
	Points  simd.Points
	Present uint64

	generations wire.Row
}

// SpaceOf returns an index of where every entity that has a P and passes the
// filters is at the time of the call; later moves show at the next call. Call it
// once in a system, outside its loop: it costs time for each position that may
// have been written.
//
// P starts with float fields named X, Y and, if it has one, Z, or with an array
// of two or three floats. SpaceOf panics otherwise.
func SpaceOf[P any](w *World, filters ...Filter) *Space {
	return w.Raw().Space(w.game.id(reflect.TypeFor[P]()), filters...)
}

// Space is [SpaceOf] by ID.
func (r Raw) Space(id ComponentID, filters ...Filter) *Space {
	w := r.world
	var chosen selection
	chosen.add(w.game, filters)
	at := slices.IndexFunc(w.spaces, func(s *Space) bool { return s.component == id && s.chosen == chosen })
	if at < 0 {
		at, w.spaces = len(w.spaces), append(w.spaces, r.NewSpace(id))
		w.spaces[at].chosen = chosen
	}
	w.spaces[at].Refresh()
	return w.spaces[at]
}

// NewSpace returns an empty index that is the caller's alone, and changes only at [Space.Refresh].
func (r Raw) NewSpace(id ComponentID) *Space {
	info := &r.world.game.components[id]
	axes, err := info.Axes()
	if err != nil {
		panic(fmt.Errorf("ecs: %w", err))
	}
	return &Space{world: r.world, component: id, axes: axes, values: make([]byte, wire.PageSize*info.Plan.Size)}
}

// Axes returns the two or three fields that make the component a position. See [SpaceOf].
func (c *ComponentInfo) Axes() ([]wire.Scalar, error) {
	var axes []wire.Scalar
	for i, leaf := range c.Plan.Leaves[:min(3, len(c.Plan.Leaves))] {
		name := leaf.Path[strings.LastIndexByte(leaf.Path, '.')+1:]
		named := strings.EqualFold(name, "xyz"[i:i+1]) || strings.HasSuffix(name, fmt.Sprintf("[%d]", i))
		if !named || !leaf.IsFloat() {
			break
		}
		axes = append(axes, leaf.Scalar)
	}
	if len(axes) < 2 {
		return nil, fmt.Errorf("%s is not a position: it must start with floats named X and Y, or with an array of floats", c.Type)
	}
	return axes, nil
}

// Refresh brings the index up to date, and returns the pages that this changed. The caller must not keep the set.
func (s *Space) Refresh() *bitset.BitSet {
	store := &s.world.store
	s.pages = append(s.pages, make([]*SpacePage, store.Pages()-len(s.pages))...)
	s.bounds = append(s.bounds, make([]bounds, store.Pages()-len(s.bounds))...)
	s.touched.ClearAll()
	store.Touched(s.component, s.synced, &s.touched)
	store.Reshaped(s.synced, &s.touched)
	s.synced = store.Epoch()
	for number := range s.touched.EachSet() {
		if !s.refreshPage(int(number)) {
			s.touched.Clear(number)
		}
	}
	return &s.touched
}

func (s *Space) refreshPage(number int) (changed bool) {
	present := s.world.store.Gather(s.component, number, s.values)
	if s.chosen != (selection{}) {
		present &= s.world.store.Matching(number, &s.chosen.with, &s.chosen.without)
	}
	if s.pages[number] == nil {
		if present == 0 {
			return false
		}
		s.pages[number] = new(SpacePage)
	}
	size := len(s.values) / wire.PageSize
	for axis, scalar := range s.axes {
		scalar.Floats(&s.points[axis], s.values, size)
	}
	for absent := ^present; absent != 0; absent &= absent - 1 {
		slot := bits.TrailingZeros64(absent)
		s.points[0][slot], s.points[1][slot], s.points[2][slot] = float32(math.NaN()), 0, 0
	}
	page := s.pages[number]
	s.world.store.Generations(number, &page.generations)
	if page.Present == present && bytes.Equal(wire.Bytes(&page.Points), wire.Bytes(&s.points)) {
		return false
	}
	page.Points, page.Present = s.points, present
	s.bounds[number] = boundsOf(page)
	for _, g := range s.grids {
		if g != nil {
			g.stale.Set(uint(number))
		}
	}
	return true
}

// Position returns where e is, and whether it is in the index.
func (s *Space) Position(e Entity) (Vec3, bool) {
	number, slot := e.Page()
	page := s.Page(number)
	if e == 0 || page == nil || page.Present&(1<<slot) == 0 || s.entity(number, slot) != e {
		return Vec3{}, false
	}
	return page.At(slot), true
}

// Page returns one page of the index, or nil if no entity there has a position.
func (s *Space) Page(number int) *SpacePage {
	if uint(number) >= uint(len(s.pages)) {
		return nil
	}
	return s.pages[number]
}

// At returns the position in a slot.
func (p *SpacePage) At(slot int) Vec3 {
	return Vec3{p.Points[0][slot], p.Points[1][slot], p.Points[2][slot]}
}

// bounds is a box around a page's entities.
type bounds struct{ low, high [3]float32 }

func boundsOf(page *SpacePage) (b bounds) {
	for axis := range page.Points {
		low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
		for left := page.Present; left != 0; left &= left - 1 {
			at := page.Points[axis][bits.TrailingZeros64(left)]
			if at < low {
				low = at
			}
			if at > high {
				high = at
			}
		}
		b.low[axis], b.high[axis] = low, high
	}
	return b
}

// Width returns the longest side of the box around a page's entities.
func (s *Space) Width(number int) float32 {
	b := &s.bounds[number]
	return max(b.high[0]-b.low[0], b.high[1]-b.low[1], b.high[2]-b.low[2])
}

// MayReach reports whether a page may hold an entity within radius of center.
// It is much cheaper than testing the page.
func (s *Space) MayReach(number int, center Vec3, radius float32) bool {
	const roundingRoom = 1.001
	b := &s.bounds[number]
	var squared float32
	for axis, at := range center.Array() {
		// Twice the positive one of the two, if any: max is slow on floats, and a branch would be a guess.
		below, above := float64(b.low[axis]-at), float64(at-b.high[axis])
		gap := float32((below + math.Abs(below)) + (above + math.Abs(above)))
		squared += gap * gap
	}
	return !(squared > 4*radius*radius*roundingRoom)
}
