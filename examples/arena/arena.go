// Package arena is a 3D shooter: everyone against everyone in one great hall,
// with a rifle and a rocket launcher. Units are metres, seconds and radians, and
// z is up.
//
// Its Shared systems read only an entity's own Predicted components, its [Input]
// and the [Map], so a client can run them ahead of the server. Whatever involves
// another player, or chance, is a Server system.
package arena

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// The rings in which a player sees others. In a match of 100 the near one holds
// about 30, and the far one spans the hall.
const (
	NearRadius = 40
	FarRadius  = 160
)

const second = 60 // ticks

// Game is the arena.
var Game = ecs.Define("arena",
	ecs.Asset(hall()),
	ecs.Input[Input](),

	ecs.Component[Pos](ecs.Predicted, ecs.Rewound),
	ecs.Component[Vel](ecs.Predicted),
	ecs.Velocity[Pos, Vel](),
	ecs.Component[Aim](),
	ecs.Component[Stance](ecs.Predicted),
	ecs.Component[Weapons](ecs.Predicted, ecs.OwnerOnly),
	ecs.Component[Health](ecs.OwnerOnly),
	ecs.Component[Rocket](),
	ecs.Component[Ghost](),

	systems.Interest[Pos](systems.Ring{Radius: NearRadius, Hz: 20}, systems.Ring{Radius: FarRadius, Hz: 5}),
	systems.InterestOf[Rocket](systems.Ring{Radius: NearRadius, Hz: 20}), // still 1.5 s of warning
	systems.Private[Ghost](),

	ecs.Event[Flash](ecs.Low, ecs.Effect),

	ecs.OnJoin(join),
	ecs.OnLeave(leave),
	ecs.Shared(move, trigger, fly, shoot),
	ecs.Server(look, explode, die, respawn),
	match,
	hill,
	career,
)

// Input is what a player asks for in one tick.
type Input struct {
	Forward, Right int8    `net:"min=-1,max=1"`
	Yaw, Pitch     float32 `net:"angle,step=1/4096"`

	Jump, Rifle, Rocket bool `net:"pulse"`
}

// Pos is the centre of a player, a rocket or a ghost.
type Pos struct {
	X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
	Z    float32 `net:"min=-16,max=48,step=1/64,lerp"`
}

// Vel is the velocity of a player or a rocket.
type Vel struct {
	X, Y, Z float32 `net:"min=-30,max=30,step=1/8,lerp"`
}

// Aim is where a player looks. Yaw turns from +x towards +y, and pitch rises from
// level. It is for others to see: a player's own is in its [Input].
type Aim struct {
	Yaw, Pitch float32 `net:"angle,step=1/1024,lerp"`
}

// Stance is what a player is seen to do. Only players have one.
type Stance struct {
	Seat             ecs.SeatID // whose it is, for its name
	Animation        Animation  `net:"max=3"`
	Grounded, Firing bool
}

// Animation names what a player's legs do.
type Animation uint8

// The animations.
const (
	Standing Animation = iota
	Running
	Jumping
	Falling
)

// Weapons holds the tick at which each weapon is ready again. Unlike a
// countdown, it does not change between shots, and so costs nothing to send.
type Weapons struct{ RifleReady, RocketReady uint64 }

// Health is what a player has left.
type Health struct {
	HP uint8 `net:"max=100"`
	// lastBlow is the kill that a death now would be.
	lastBlow Kill `net:"-"`
}

// Flash is a rifle shot, for those near enough to see its tracer. It is cosmetic, so a Poor link goes without.
type Flash struct {
	Shooter ecs.Entity
	Length  float32 `net:"max=126,step=2"`
	Hit     bool
}

// Rocket marks a rocket, which its shooter's seat owns.
type Rocket struct{}

// Ghost marks the place where a player died, and from which it watches until it respawns.
type Ghost struct {
	RespawnAt uint64
	// place is where it will respawn, which line of sight must know beforehand.
	place ecs.Vec3 `net:"-"`
}
