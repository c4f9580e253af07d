// Package zone notices entities and players entering and leaving named regions.
package zone

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
)

// Shape is a region: all points within Radius of a box. Its edge is inside it.
type Shape struct {
	Min, Max ecs.Vec3
	Radius   float32
}

// Contains reports whether a point is in the region.
func (s Shape) Contains(p ecs.Vec3) bool {
	out := p.Sub(ecs.Vec3{X: min(max(p.X, s.Min.X), s.Max.X), Y: min(max(p.Y, s.Min.Y), s.Max.Y), Z: min(max(p.Z, s.Min.Z), s.Max.Z)})
	return out.Dot(out) <= s.Radius*s.Radius
}

func (s Shape) valid() bool {
	size := s.Max.Sub(s.Min)
	return min(size.X, size.Y, size.Z, s.Radius) >= 0 && size.Len()+s.Radius <= math.MaxFloat32
}

// Hook is told of an entity that has entered or left a zone.
type Hook func(w *ecs.World, zone string, e ecs.Entity)

// Rules is what a game declared. The options of package systems fill it.
type Rules struct {
	Declared         bool
	Position         ecs.ComponentID
	Filters          []ecs.Filter
	OnEnter, OnLeave []Hook
}

// Set holds one world's zones.
type Set struct {
	// Crossed, if set, is told of each seat that enters or leaves a zone.
	Crossed func(zone string, seat *ecs.Seat)

	world     *ecs.World
	rules     *Rules
	zones     []*zone // in the order of their creation
	byName    map[string]*zone
	found     []ecs.Entity
	crossings []crossing
	anchors   []anchor // of every seat at the last pass
}

// anchor is the entity by which a seat is in a zone: the one that it controls, or else its viewpoint.
type anchor struct {
	seat   *ecs.Seat
	entity ecs.Entity
}

type zone struct {
	name    string
	shape   Shape
	removed bool
	members []ecs.Entity // in the order of their indexes
	seats   []*ecs.Seat
	seated  bitset.BitSet
}

type crossing struct {
	zone    string
	entity  ecs.Entity
	entered bool
}

// usualMembers is how many entities a zone can hold before it must grow.
const usualMembers = 128

// Of returns a world's zones.
func Of(w *ecs.World) *Set { return ecs.StateOf(w, newSet) }

func newSet(w *ecs.World) *Set {
	return &Set{
		world: w, rules: ecs.Extension[Rules](w.Game()), byName: map[string]*zone{},
		found: make([]ecs.Entity, 0, usualMembers), crossings: make([]crossing, 0, usualMembers),
	}
}

// Require panics if the game declares no zones.
func (s *Set) Require() {
	if !s.rules.Declared {
		panic("systems: declare systems.Zones to use zones")
	}
}

// Put adds a zone, or changes its shape. It panics if the game declares no zones, or on a shape that is no region.
func (s *Set) Put(name string, shape Shape) {
	s.Require()
	if !shape.valid() {
		panic(fmt.Sprintf("systems: zone %q must have a finite size that is not negative", name))
	}
	z := s.byName[name]
	if z == nil {
		z = &zone{name: name, members: make([]ecs.Entity, 0, usualMembers), seats: make([]*ecs.Seat, 0, usualMembers)}
		z.seated.Set(uint(s.world.Settings().Seats)).ClearAll()
		s.zones, s.byName[name] = append(s.zones, z), z
	}
	z.shape, z.removed = shape, false
}

// Remove has everything leave a zone at the next pass, which then forgets it.
func (s *Set) Remove(name string) {
	if z := s.byName[name]; z != nil {
		z.removed = true
	}
}

// Members returns the entities in a zone at the last pass. The caller must not change them.
func (s *Set) Members(name string) []ecs.Entity {
	if z := s.byName[name]; z != nil {
		return z.members
	}
	return nil
}

// Seated reports whether a seat was in a zone at the last pass.
func (s *Set) Seated(name string, seat *ecs.Seat) bool {
	z := s.byName[name]
	return z != nil && z.seated.Test(uint(seat.ID())) && slices.Contains(z.seats, seat)
}

// Pass finds who has entered and left each zone, and tells the game's hooks.
func (s *Set) Pass() {
	if len(s.zones) == 0 {
		return
	}
	space := s.world.Raw().Space(s.rules.Position, s.rules.Filters...)
	reseated := s.anchor()
	for _, z := range s.zones {
		before := len(s.crossings)
		s.search(space, z)
		if s.compare(z); reseated || len(s.crossings) > before {
			s.seat(z)
		}
	}
	s.zones = slices.DeleteFunc(s.zones, func(z *zone) bool {
		if z.removed {
			delete(s.byName, z.name)
		}
		return z.removed
	})
	for _, c := range s.crossings {
		hooks := s.rules.OnLeave
		if c.entered {
			hooks = s.rules.OnEnter
		}
		for _, hook := range hooks {
			hook(s.world, c.zone, c.entity)
		}
	}
	s.crossings = s.crossings[:0]
}

func (s *Set) search(space *ecs.Space, z *zone) {
	const roundingRoom = 1.001
	s.found = s.found[:0]
	if z.removed {
		return
	}
	half := z.shape.Max.Sub(z.shape.Min).Scale(0.5)
	for e := range space.Within(z.shape.Min.Add(half), (half.Len()+z.shape.Radius)*roundingRoom) {
		if at, _ := space.Position(e); z.shape.Contains(at) {
			s.found = append(s.found, e)
		}
	}
}

func byIndex(a, b ecs.Entity) int {
	return cmp.Or(cmp.Compare(a.Index(), b.Index()), cmp.Compare(a, b))
}

func (s *Set) compare(z *zone) {
	for was, is := z.members, s.found; len(was)+len(is) > 0; {
		switch {
		case len(is) == 0 || len(was) > 0 && byIndex(was[0], is[0]) < 0:
			s.crossings, was = append(s.crossings, crossing{z.name, was[0], false}), was[1:]
		case len(was) == 0 || was[0] != is[0]:
			s.crossings, is = append(s.crossings, crossing{z.name, is[0], true}), is[1:]
		default:
			was, is = was[1:], is[1:]
		}
	}
	z.members, s.found = s.found, z.members
}

func anchorOf(seat *ecs.Seat) anchor {
	if seat.Kicked() {
		return anchor{seat: seat}
	}
	if e := seat.Controls(); e != 0 {
		return anchor{seat, e}
	}
	return anchor{seat, seat.Viewpoint()}
}

// anchor notes every seat's anchor, and reports whether any has changed.
func (s *Set) anchor() (changed bool) {
	was := s.anchors
	s.anchors = s.anchors[:0]
	for seat := range s.world.Seats() {
		is := anchorOf(seat)
		changed = changed || len(s.anchors) == len(was) || was[len(s.anchors)] != is
		s.anchors = append(s.anchors, is)
	}
	return changed || len(s.anchors) != len(was)
}

// seat finds the seats whose anchor is a member.
func (s *Set) seat(z *zone) {
	inside := func(seat *ecs.Seat) bool {
		_, found := slices.BinarySearchFunc(z.members, anchorOf(seat).entity, byIndex)
		return found
	}
	for i := len(z.seats) - 1; i >= 0; i-- {
		if seat := z.seats[i]; !inside(seat) {
			z.seats = slices.Delete(z.seats, i, i+1)
			z.seated.Clear(uint(seat.ID()))
			s.cross(z, seat)
		}
	}
	if len(z.members) == 0 {
		return
	}
	for seat := range s.world.Seats() {
		if !z.seated.Test(uint(seat.ID())) && inside(seat) {
			z.seats = append(z.seats, seat)
			z.seated.Set(uint(seat.ID()))
			s.cross(z, seat)
		}
	}
}

func (s *Set) cross(z *zone, seat *ecs.Seat) {
	if s.Crossed != nil {
		s.Crossed(z.name, seat)
	}
}
