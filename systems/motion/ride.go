package motion

import (
	"reflect"

	"github.com/tickwire/tickwire/ecs"
)

// MaxRide is the longest chain of entities that ride each other.
const MaxRide = 8

// Rider is a component that carries an entity along with another.
type Rider struct {
	On ecs.Entity
	// Offset is from the carrier's position to the rider's, along the world's axes.
	Offset ecs.Vec3 `net:"lerp"`
}

// RiderOf returns a game's Rider component, or nil if nothing rides in it.
func RiderOf(game *ecs.Game) *ecs.ComponentInfo {
	rider, _ := game.Lookup(reflect.TypeFor[Rider]())
	return rider
}

// Carry puts every rider in a world where its carrier is.
func (r *Rules) Carry(w *ecs.World) {
	for riders := range ecs.Tables(w, ecs.With[Rider]()) {
		for _, e := range riders.Entities() {
			at, carried := r.carried(w, e)
			if value := w.Raw().Bytes(e, r.Position.ID); carried && value != nil {
				r.Write(value, at)
			}
		}
	}
}

func (r *Rules) carried(w *ecs.World, e ecs.Entity) (at ecs.Vec3, carried bool) {
	var offset ecs.Vec3
	for range MaxRide + 1 {
		rider, _ := ecs.Read[Rider](w, e)
		carrier, placed := r.Of(w, rider.On)
		if !placed {
			return at, carried
		}
		offset, e = offset.Add(rider.Offset), rider.On
		at, carried = carrier.Add(offset), true
	}
	return at, false // a circle
}
