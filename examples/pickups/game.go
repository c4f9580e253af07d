package main

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	gems  = 5000
	edge  = 200 // metres from the middle of the field
	sight = 30
	reach = 1
	speed = 8
)

// Pos is a place on the field.
type Pos struct {
	X, Y float32 `net:"min=-200,max=200,step=1/32,lerp"`
}

// Gem lies still until somebody takes it.
type Gem struct {
	Value uint8 `net:"max=5"`
}

// Score is what a player has gathered.
type Score struct{ Points uint32 }

// Input is the way in which a player runs.
type Input struct {
	DX, DY float32 `net:"min=-1,max=1,step=1/32"`
}

// Leader is a replica, so that players know it from anywhere on the field.
type Leader struct {
	Player string `net:"len=160"`
	Points uint32
}

// Game is the whole of it.
var Game = ecs.Define("pickups",
	ecs.Component[Pos](ecs.ClientOwned),
	ecs.Component[Gem](),
	ecs.Component[Score](),
	ecs.Input[Input](),
	systems.Replicated(systems.Delivery[Leader]{Hz: 2}),
	systems.Casual[Pos](systems.Bounds{Speed: speed}),
	systems.Interest[Pos](systems.Ring{Radius: sight, Hz: 20}),
	ecs.OnStart(start),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(anywhere(w), Score{})) }),
	ecs.Client(move),
	ecs.Server(gather, rank, kickCheats),
)

func start(w *ecs.World) {
	systems.NewReplica(w, "leader", Leader{})
	for range gems {
		scatter(w)
	}
}

func scatter(w *ecs.World) { w.Spawn(anywhere(w), Gem{Value: 1 + uint8(w.Rand().IntN(5))}) }

func anywhere(w *ecs.World) Pos {
	return Pos{X: edge * (2*w.Rand().Float32() - 1), Y: edge * (2*w.Rand().Float32() - 1)}
}

// move runs in the client alone. The server undoes a move that is too fast.
func move(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, in *Input, at *Pos) {
		step := ecs.Vec3{X: in.DX, Y: in.DY}.Unit().Scale(speed * w.Dt())
		at.X = min(max(at.X+step.X, -edge), edge)
		at.Y = min(max(at.Y+step.Y, -edge), edge)
	})
}

func gather(w *ecs.World) {
	field := ecs.SpaceOf[Pos](w, ecs.With[Gem]())
	ecs.Each2(w, func(_ ecs.Entity, at *Pos, score *Score) {
		for e := range field.Within(at.vec(), reach) {
			// A despawn waits for the system's end, so the write keeps a second player from scoring too.
			if gem := ecs.Get[Gem](w, e); gem.Value > 0 {
				score.Points += uint32(gem.Value)
				gem.Value = 0
				w.Despawn(e)
				scatter(w)
			}
		}
	})
}

func rank(w *ecs.World) {
	var best Leader
	ecs.Each(w, func(e ecs.Entity, score *Score) {
		if score.Points > best.Points {
			best = Leader{Player: w.SeatOf(e).Player(), Points: score.Points}
		}
	})
	*systems.ReplicaNamed[Leader](w, "leader").Write(w) = best
}

func kickCheats(w *ecs.World) {
	for seat := range w.Seats() {
		if seat.Suspicion > 10 {
			seat.Kick()
		}
	}
}

func (p Pos) vec() ecs.Vec3 { return ecs.Vec3{X: p.X, Y: p.Y} }
