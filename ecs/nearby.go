package ecs

import (
	"iter"
	"math"
	"math/bits"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/simd"
)

// Within yields the entities within radius of center, in the order of their
// indexes. It is a query, so structural changes wait as they do in [Each].
func (s *Space) Within(center Vec3, radius float32) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		s.search(center, radius, func(p *SpacePage) uint64 { return p.within(center, radius*radius) },
			func(e Entity, _ Vec3) bool { return yield(e) })
	}
}

// Nearest returns the closest entity within radius of center that accept
// allows, or zero. A nil accept allows all.
func (s *Space) Nearest(center Vec3, radius float32, accept func(Entity) bool) (nearest Entity) {
	best := radius * radius
	s.search(center, radius, func(p *SpacePage) uint64 { return p.within(center, best) }, func(e Entity, at Vec3) bool {
		offset := at.Sub(center)
		if squared := offset.Dot(offset); (squared < best || nearest == 0) && (accept == nil || accept(e)) {
			nearest, best = e, squared
		}
		return true
	})
	return nearest
}

// Ray is a line segment with a thickness.
type Ray struct {
	// Direction need not have unit length.
	Origin, Direction Vec3
	Length            float32
	// Radius is how close the ray must pass to hit: each entity counts as a sphere this large.
	Radius float32
}

// Cast returns the first entity on a ray that accept allows, and how far along
// the ray it is hit; or zero and the ray's length. A nil accept allows all.
func (s *Space) Cast(ray Ray, accept func(Entity) bool) (hit Entity, distance float32) {
	direction, distance := ray.Direction.Unit(), ray.Length
	middle, squared := ray.Origin.Add(direction.Scale(ray.Length/2)), ray.Radius*ray.Radius
	s.search(middle, ray.Length/2+ray.Radius, func(p *SpacePage) uint64 {
		return simd.NearSegment(&p.Points, ray.Origin.Array(), direction.Array(), distance, squared)
	}, func(e Entity, at Vec3) bool {
		offset := at.Sub(ray.Origin)
		along := offset.Dot(direction)
		aside := offset.Sub(direction.Scale(along))
		entry := max(along-float32(math.Sqrt(float64(max(squared-aside.Dot(aside), 0)))), 0)
		if (entry < distance || hit == 0) && (accept == nil || accept(e)) {
			hit, distance = e, min(entry, distance)
		}
		return true
	})
	return hit, distance
}

func (p *SpacePage) within(center Vec3, radiusSquared float32) uint64 {
	var mask [1]uint64
	simd.Within(&p.Points, center.Array(), []float32{radiusSquared}, mask[:])
	return mask[0]
}

// search visits the living entities that test picks from the pages around a
// sphere, until visit returns false.
func (s *Space) search(center Vec3, radius float32, test func(*SpacePage) uint64, visit func(Entity, Vec3) bool) {
	if !(radius >= 0) {
		return
	}
	s.world.openQueries++
	defer s.world.closeQuery()
	v := s.vicinity(center, radius)
	for word := range v.words() {
		for pages := v.word(word); pages != 0; pages &= pages - 1 {
			number := 64*word + bits.TrailingZeros64(pages)
			page := s.pages[number]
			if page == nil || !s.MayReach(number, center, radius) {
				continue
			}
			for found := test(page); found != 0; found &= found - 1 {
				slot := bits.TrailingZeros64(found)
				if e := s.entity(number, slot); e != 0 && !visit(e, page.At(slot)) {
					return
				}
			}
		}
	}
}

// entity returns the holder of a slot, unless it has ended since the refresh.
func (s *Space) entity(number, slot int) Entity {
	e := s.world.store.At(number*wire.PageSize + slot)
	if e.Generation() != uint32(s.pages[number].generations[slot]) {
		return 0
	}
	return e
}
