package main

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// Pos is a place on the island, in metres.
type Pos struct {
	X, Y float32 `net:"max=512,step=1/32,lerp"`
}

// Input drives a soldier, a guard or a truck.
type Input struct {
	DX, DY float32 `net:"min=-1,max=1,step=1/32"`
	Aim    float32 `net:"angle"`
	Fire   bool
	Use    bool `net:"pulse,cooldown=0.5"` // gets into a truck, or out
}

// Game is the whole of it. Its systems run in this order.
var Game = ecs.Define("royale",
	ecs.Asset(loadIsland()),
	ecs.MatchSettings(Rules{SquadSize: 4, LobbySeconds: 30, StormSeconds: 120}),
	ecs.Input[Input](),
	ecs.Component[Pos](ecs.Predicted, ecs.Rewound),
	ecs.Component[Fighter](),
	ecs.Component[Gun](ecs.OwnerOnly),
	ecs.Component[Guard](),
	ecs.Component[Loot](),
	ecs.Component[Truck](),
	ecs.Component[Storm](),
	ecs.Event[Shot](ecs.Low),
	systems.Replicated(systems.Delivery[Status]{}),
	systems.Outbox[Result](),
	systems.Riding(),

	systems.Interest[Pos](systems.Ring{Radius: 40, Hz: 20}, systems.Ring{Radius: 60, Hz: 5}),
	systems.AlwaysToTeam[Fighter](),
	systems.Always[Storm](),

	ecs.OnStart(furnish),
	ecs.OnJoin(enlist),
	ecs.OnLeave(desert),
	ecs.Shared(move),
	ecs.Server(board),
	ecs.ServerWhen(fighting, patrol, scavenge, shoot, closeIn),
	ecs.Server(bury, muster, spectate),
	ecs.ServerWhen(fighting, judge),
)

// furnish fills a new world from the map.
func furnish(w *ecs.World) {
	island := ecs.AssetOf[Island](w)
	for at := range island.all('A') {
		w.Spawn(at, Loot{Ammo: 30})
	}
	for at := range island.all('H') {
		w.Spawn(at, Loot{Health: 50})
	}
	for at := range island.all('G') {
		w.Spawn(at, Guard{}, Input{}, Fighter{Health: 50}, Gun{Ammo: 20})
	}
	for at := range island.all('T') {
		w.Spawn(at, Truck{})
	}
	middle := island.size().Scale(0.5)
	w.Spawn(Pos{X: middle.X, Y: middle.Y}, Storm{Radius: middle.Len()})
	systems.NewReplica(w, "status", Status{})
}

// move also runs in the client, ahead of the server, for the player's soldier or truck.
func move(w *ecs.World) {
	island := ecs.AssetOf[Island](w)
	ecs.Each2(w, func(e ecs.Entity, in *Input, at *Pos) {
		speed := float32(6)
		if ecs.Has[Truck](w, e) {
			speed = 15
		}
		step := ecs.Vec3{X: in.DX, Y: in.DY}.Unit().Scale(speed * w.Dt())
		if !island.solid(ecs.Vec3{X: at.X + step.X, Y: at.Y}) {
			at.X += step.X
		}
		if !island.solid(ecs.Vec3{X: at.X, Y: at.Y + step.Y}) {
			at.Y += step.Y
		}
	}, ecs.Without[systems.Rider]())
}

func (p Pos) vec() ecs.Vec3 { return ecs.Vec3{X: p.X, Y: p.Y} }
