package systems

import (
	"errors"
	"iter"
	"reflect"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/wire"
)

// SeenBy yields the other entities that have a T, as the player who owns shooter
// saw them when it chose this tick's input. It leaves out those that were not on
// that player's screen, and those that have since ended or teleported.
//
// For an entity that no player owns, it yields the present. In a predicting
// client it yields what is on the screen, and nothing during a replay. It panics
// unless T is declared with [ecs.Rewound].
func SeenBy[T any](w *ecs.World, shooter ecs.Entity, filters ...ecs.Filter) iter.Seq2[ecs.Entity, T] {
	return func(yield func(ecs.Entity, T) bool) { seen(w, shooter, nil, filters, yield) }
}

// SeenAlong is [SeenBy] for the entities within a ray's radius of it, in no
// particular order. P is the position component.
func SeenAlong[P any](w *ecs.World, shooter ecs.Entity, ray ecs.Ray, filters ...ecs.Filter) iter.Seq2[ecs.Entity, P] {
	return func(yield func(ecs.Entity, P) bool) {
		ray.Direction = ray.Direction.Unit()
		seen(w, shooter, &ray, filters, yield)
	}
}

// SeenWithin is [SeenBy] for the entities within a sphere. P is the position component.
func SeenWithin[P any](w *ecs.World, shooter ecs.Entity, center ecs.Vec3, radius float32, filters ...ecs.Filter) iter.Seq2[ecs.Entity, P] {
	return SeenAlong[P](w, shooter, ecs.Ray{Origin: center, Radius: radius}, filters...)
}

func seen[T any](w *ecs.World, shooter ecs.Entity, ray *ecs.Ray, filters []ecs.Filter, yield func(ecs.Entity, T) bool) {
	witness := rewind.Of(w)
	component := witness.Lookup(w, reflect.TypeFor[T](), ray != nil)
	answer := witness.Ask(w, &rewind.Query{Shooter: shooter, Component: component, Filters: filters, Ray: ray})
	defer answer.Close()
	for {
		var value T
		if e := answer.Next(component, wire.Bytes(&value)); e == 0 || !yield(e, value) {
			return
		}
	}
}

// NoteShot records whom a shot hit, or zero for a miss. A game that judges shots
// in a Shared system and notes them gets hit_agreement from its bench command:
// how often the shooter's own screen and the server agree.
func NoteShot(w *ecs.World, shooter, victim ecs.Entity) {
	rewind.Of(w).NoteShot(w, shooter, victim)
}

// RewindCap bounds the shooter's one-way delay plus the base interpolation
// delay. At the default, 200 ms, compensation is complete up to a round trip of
// 200 ms, and slower players must lead their targets.
func RewindCap(limit time.Duration) ecs.Option {
	return func(g *ecs.Game) error {
		if limit <= 0 || limit > time.Second {
			return errors.New("RewindCap must be above zero and at most a second")
		}
		ecs.Extension[rewind.Settings](g).Cap = limit
		return nil
	}
}
