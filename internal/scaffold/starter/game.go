package main

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	edge  = 40  // metres from the middle of the field, as in Pos's tag
	speed = 8   // metres a second
	reach = 1.5 // metres
	grace = 60  // ticks before whoever is tagged can tag
)

// Pos is a place on the field. The tag says how it travels: its range, its precision, and that clients interpolate it.
type Pos struct {
	X, Y float32 `net:"min=-40,max=40,step=1/64,lerp"`
}

// It marks the player who chases the others.
type It struct {
	Since uint64 `net:"-"` // a tick, which only the server needs
}

// Input is what a player sends each tick.
type Input struct {
	DX, DY float32 `net:"min=-1,max=1,step=1/64"`
}

// Game is run by the server, the browser, the bots and the tests alike.
var Game = ecs.Define("starter",
	ecs.Component[Pos](ecs.Predicted),
	ecs.Component[It](),
	ecs.Input[Input](),
	systems.Interest[Pos](systems.Ring{Radius: 25, Hz: 20}, systems.Ring{Radius: 120, Hz: 5}),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(anywhere(w))) }),
	ecs.Shared(move), // also runs in the player's client, so that moving shows at once
	ecs.Server(tag),
)

func anywhere(w *ecs.World) Pos {
	return Pos{edge * (2*w.Rand().Float32() - 1), edge * (2*w.Rand().Float32() - 1)}
}

func move(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, in *Input, at *Pos) {
		step := speed * w.Dt() / max(ecs.Vec3{X: in.DX, Y: in.DY}.Len(), 1) // no faster on a diagonal
		at.X = min(max(at.X+in.DX*step, -edge), edge)
		at.Y = min(max(at.Y+in.DY*step, -edge), edge)
	})
}

func tag(w *ecs.World) {
	runners := ecs.SpaceOf[Pos](w, ecs.With[Input](), ecs.Without[It]())
	if ecs.Count(w, ecs.With[It]()) == 0 {
		ecs.Add(w, runners.Nearest(ecs.Vec3{}, 2*edge, nil), It{Since: w.Tick()})
	}
	ecs.Each2(w, func(chaser ecs.Entity, it *It, at *Pos) {
		if caught := runners.Nearest(ecs.Vec3{X: at.X, Y: at.Y}, reach, nil); caught != 0 && w.Tick() >= it.Since+grace {
			ecs.Remove[It](w, chaser)
			ecs.Add(w, caught, It{Since: w.Tick()})
		}
	})
}
