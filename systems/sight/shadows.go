package sight

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/simd"
)

const (
	// depth is how far beyond the eye a screen's plane must be, so that slopes stay modest.
	depth = 1.0 / 16
	// A screen with less than this share of the eye's range to spare casts a stub of a shadow, not worth testing.
	slender = 0.25
)

// Shadows is where a body is hidden from one eye. The zero value hides nothing,
// and casting again reuses its memory.
type Shadows struct {
	occluders *Occluders
	// A shadow is a wedge in each of the two planes through its screen's axis. If
	// nothing can pass above or below the screen, the first says all.
	plain  [3][]simd.Wedge
	capped [3][][2]simd.Wedge
	fences []*screen
}

// Cast finds the places that are hidden from everywhere the eye can get to by
// travelling as far as reach. Only positions within scope may then be asked about.
func (s *Shadows) Cast(o *Occluders, eye ecs.Vec3, reach float32, scope Box) {
	s.occluders = o
	at := eye.Array()
	box := s.roam(at, reach)
	var lit volume // holds every line from the eye to a body
	low, high := scope.Min.Array(), scope.Max.Array()
	for axis := range across {
		s.plain[axis], s.capped[axis] = s.plain[axis][:0], s.capped[axis][:0]
		lit[axis] = span{min(box[axis].low, low[axis]-o.body[axis]), max(box[axis].high, high[axis]+o.body[axis])}
	}
	from, ordered := haunt{reach: reach}, volume{}
	for axis, screens := range &o.screens {
		for i, each := range &across[axis] {
			from.box[i], from.centre[i], ordered[i] = box[each], at[each], lit[each]
		}
		least := [2]float32{slender * from.box[1].width(), slender * from.box[2].width()}
		for i := range screens {
			if c := &screens[i]; c.spare[0] > least[0] && c.spare[1] > least[1] && c.spans.meets(&ordered) {
				s.add(c, &from, &ordered)
			}
		}
	}
}

// haunt is where the eye can be: within both a box and a ball. Its axes are in a screen's order.
type haunt struct {
	box    volume
	centre [3]float32
	reach  float32
}

// add casts the shadow of the plane through a screen that is nearest to the eye.
func (s *Shadows) add(c *screen, eye *haunt, lit *volume) {
	// Mirrored by sign, the screen is on the eye's high side.
	sign, from, wall, end := float32(1), eye.box[0], c.spans[0], lit[0].high
	if wall.low < from.low {
		sign, from, wall, end = -1, span{-from.high, -from.low}, span{-wall.high, -wall.low}, -lit[0].low
	}
	plane := wall.low
	if nearest := from.high + depth; plane < nearest {
		plane = nearest
	}
	order, body := &across[c.axis], &s.occluders.body
	if plane > wall.high || plane+2*body[c.axis] > end {
		return
	}
	perNear, perFar := 1/(plane-from.high), 1/(plane-from.low)
	var p projection // filled in place, for the reason given at extend
	p.sign, p.plane, p.body = sign, plane, body[c.axis]
	p.inverse, p.spread, p.distance = (perNear+perFar)/2, (perNear-perFar)/2, plane-sign*eye.centre[0]
	if c.spans[2].holds(lit[2]) {
		p.fill(extend(&s.plain[c.axis]), eye, 1, c.spans[1], body[order[1]])
		return
	}
	pair := extend(&s.capped[c.axis])
	for i := range pair {
		p.fill(&pair[i], eye, 1+i, c.spans[1+i], body[order[1+i]])
	}
}

// extend adds an element to be filled in place: copying one just built would stall the processor.
func extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// projection is a plane as the eye sees it, along a screen's axis.
type projection struct {
	sign, plane, body float32
	// The inverse of the eye's distance to the plane is within spread of inverse.
	inverse, spread float32
	distance        float32 // from the centre of its ball
}

// fill sets w to the positions at which a whole body is behind a span of the plane, from wherever the eye is.
func (p *projection) fill(w *simd.Wedge, eye *haunt, axis int, wall span, body float32) {
	// The slopes of the lines past each edge that leave the least in shadow.
	down, up := wall.low-eye.box[axis].low, wall.high-eye.box[axis].high
	low, high := down*p.inverse+abs(down)*p.spread, up*p.inverse-abs(up)*p.spread
	if p.distance > eye.reach+depth {
		// At a slant, the tangents to the ball leave more than the box's corners do.
		square := p.distance*p.distance - eye.reach*eye.reach
		down, up, per := wall.low-eye.centre[axis], wall.high-eye.centre[axis], 1/square
		low = min(low, (p.distance*down+eye.reach*sqrt(square+down*down))*per)
		high = max(high, (p.distance*up-eye.reach*sqrt(square+up*up))*per)
	}
	w.Sign, w.Front = p.sign, p.plane+p.body
	w.Low.Slope, w.Low.Offset = p.sign*low, wall.low+body-low*p.plane+abs(low)*p.body
	w.High.Slope, w.High.Offset = p.sign*high, wall.high-body-high*p.plane-abs(high)*p.body
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// Hide returns those of a page's slots whose bodies lie wholly in one shadow.
func (s *Shadows) Hide(points *simd.Points, slots uint64) uint64 {
	lit := slots
	for axis := range across {
		order := &across[axis]
		u, v, w := &points[axis], &points[order[1]], &points[order[2]]
		if lit != 0 && len(s.plain[axis]) > 0 {
			lit &^= simd.InWedges(u, v, s.plain[axis])
		}
		for i := range s.capped[axis] {
			pair := &s.capped[axis][i]
			if behind := lit & simd.InWedges(u, v, pair[:1]); behind != 0 {
				lit &^= behind & simd.InWedges(u, w, pair[1:])
			}
		}
	}
	return slots &^ lit
}
