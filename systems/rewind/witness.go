package rewind

import (
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/wire/simd"
)

// Witness answers a world's questions about what its players saw. With
// none of Pass, Screen and Recall it sees the present.
type Witness struct {
	// Pass is set on a server.
	Pass *Pass
	// Screen is set in a predicting client, and returns the world as it is drawn.
	Screen func() *ecs.World
	// Recall is set in a replay, and returns the data of the next [ecs.EntrySeen], or nil.
	Recall func() []byte
	// OnShot, if set, is told the outcome of each shot that the game notes.
	OnShot func(Shot)

	motion *motion.Rules
	found  []Sighting // a stack, since queries nest
	noted  []byte
}

// Shot is one side's verdict on a shot.
type Shot struct {
	Tick            uint64
	Shooter, Victim ecs.Entity
}

// Sighting is one entity as it was seen.
type Sighting struct {
	Entity   ecs.Entity
	Position ecs.Vec3

	past bool
	span motion.Span
	in   *ecs.World // where it is, if not in the past
}

// Query asks what one entity's player saw.
type Query struct {
	Shooter   ecs.Entity
	Component *ecs.ComponentInfo
	Filters   []ecs.Filter
	// Ray, if not nil, has a unit direction and keeps the entities within its radius.
	Ray *ecs.Ray
}

func (q *Query) admits(s Sighting) bool {
	if q.Ray == nil || s.Entity == q.Shooter {
		return s.Entity != q.Shooter
	}
	return within(s.Position, q.Ray, q.Ray.Radius)
}

func within(point ecs.Vec3, ray *ecs.Ray, radius float32) bool {
	offset := point.Sub(ray.Origin)
	aside := offset.Sub(ray.Direction.Scale(min(max(offset.Dot(ray.Direction), 0), ray.Length)))
	return aside.Dot(aside) <= radius*radius
}

func nearRay(points *simd.Points, ray *ecs.Ray, radius float32) uint64 {
	return simd.NearSegment(points, ray.Origin.Array(), ray.Direction.Array(), ray.Length, radius*radius)
}

// Of returns a world's witness.
func Of(w *ecs.World) *Witness { return ecs.StateOf(w, newWitness) }

func newWitness(w *ecs.World) *Witness { return &Witness{motion: motion.NewRules(w.Game())} }

// Lookup returns a Rewound component, and panics if the game declares none of
// that type, or if it must be the position and is not.
func (wt *Witness) Lookup(w *ecs.World, t reflect.Type, position bool) *ecs.ComponentInfo {
	c := wt.motion.Position
	if c == nil || c.Type != t {
		var err error
		if c, err = w.Game().Lookup(t); err != nil {
			panic(fmt.Errorf("systems: %w", err))
		}
		if position {
			panic(fmt.Sprintf("systems: %s is not the game's position component", t))
		}
	}
	if c.Policy&ecs.Rewound == 0 {
		panic(fmt.Sprintf("systems: declare %s with ecs.Rewound to see it as a player did", t))
	}
	return c
}

// search returns what a query finds, and the seat into whose past it looked, if any.
func (wt *Witness) search(w *ecs.World, q *Query) (found []Sighting, viewer *ecs.Seat) {
	start := len(wt.found)
	switch seat := w.SeatOf(q.Shooter); {
	case w.Replaying():
	case wt.Screen != nil:
		wt.searchPresent(wt.Screen(), q)
	case wt.Pass != nil && seat != nil && int(seat.ID()) < len(wt.Pass.shooters) && wt.Pass.shooters[seat.ID()] != nil:
		wt.found, viewer = wt.Pass.search(wt.found, wt.Pass.shooters[seat.ID()], q), seat
	default:
		wt.searchPresent(w, q)
	}
	return wt.found[start:], viewer
}

func (wt *Witness) searchPresent(w *ecs.World, q *Query) {
	consider := func(e ecs.Entity) {
		s := Sighting{Entity: e, in: w}
		if s.Position, _ = wt.motion.Of(w, e); q.admits(s) {
			wt.found = append(wt.found, s)
		}
	}
	if q.Ray != nil {
		half := q.Ray.Length / 2
		for e := range w.Raw().Space(q.Component.ID, q.Filters...).Within(q.Ray.Origin.Add(q.Ray.Direction.Scale(half)), half+q.Ray.Radius) {
			consider(e)
		}
		return
	}
	for table := range ecs.Tables(w, q.Filters...) {
		for _, e := range table.Entities() {
			if w.Raw().Peek(e, q.Component.ID) == nil {
				break
			}
			consider(e)
		}
	}
}

// load fills value with a component as it was seen, and reports whether the entity had it.
func (wt *Witness) load(s Sighting, c *ecs.ComponentInfo, value []byte) bool {
	if s.in != nil {
		present := s.in.Raw().Peek(s.Entity, c.ID)
		copy(value, present)
		return present != nil
	}
	had := wt.Pass.load(s, c, value)
	if had && c == wt.motion.Position {
		wt.motion.Write(value, s.Position)
	}
	return had
}
