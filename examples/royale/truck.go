package main

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const boardingRange = 4

// Truck carries four. The first drives, and the others can shoot.
type Truck struct{ Crew [4]ecs.Entity }

var places = [4]ecs.Vec3{{X: 0.7, Y: -0.7}, {X: 0.7, Y: 0.7}, {X: -0.7, Y: -0.7}, {X: -0.7, Y: 0.7}}

// board gets players into the nearest truck, or out of theirs.
func board(w *ecs.World) {
	for seat := range w.Seats() {
		me := seat.Controls()
		if in, _ := ecs.Read[Input](w, me); !in.Use {
			continue
		}
		if truck, driving := ecs.Read[Truck](w, me); driving {
			alight(w, truck.Crew[0])
		} else if ecs.Has[systems.Rider](w, me) {
			alight(w, me)
		} else {
			climbIn(w, seat)
		}
	}
}

func climbIn(w *ecs.World, seat *ecs.Seat) {
	me := seat.Controls()
	at, _ := ecs.Read[Pos](w, me)
	e := ecs.SpaceOf[Pos](w, ecs.With[Truck]()).Nearest(at.vec(), boardingRange, nil)
	truck := ecs.Get[Truck](w, e)
	if truck == nil {
		return
	}
	place := slices.IndexFunc(truck.Crew[:], func(member ecs.Entity) bool { return !w.Alive(member) })
	if place < 0 {
		return
	}
	truck.Crew[place] = me
	ecs.Add(w, me, systems.Rider{On: e, Offset: places[place]})
	if place == 0 {
		seat.Control(e) // the driver's input now goes to the truck, and its client predicts it
	}
}

// alight takes a fighter out of its truck, if it is in one.
func alight(w *ecs.World, e ecs.Entity) {
	rider, riding := ecs.Read[systems.Rider](w, e)
	if !riding {
		return
	}
	crew := &ecs.Get[Truck](w, rider.On).Crew
	place := slices.Index(crew[:], e)
	crew[place] = 0
	*ecs.Get[Pos](w, e) = *ecs.Get[Pos](w, rider.On) // its own place may be inside a wall
	ecs.Remove[systems.Rider](w, e)
	if place == 0 {
		w.SeatOf(e).Control(e)
		ecs.Remove[ecs.Owner](w, rider.On)
	}
}
