package arena

import (
	"math"

	"github.com/tickwire/tickwire/ecs"
)

const (
	runSpeed  = 6
	jumpSpeed = 7.5 // clears 1.3 m
	gravity   = 20

	groundAcceleration = 50
	airAcceleration    = 12

	maxPitch = 1.5
)

var (
	// body reaches from a player's centre to a corner of its box.
	body = ecs.Vec3{X: 0.375, Y: 0.375, Z: 0.875}
	// eyes reaches from a player's centre to its eyes.
	eyes = ecs.Vec3{Z: 0.625}
)

func look(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, in *Input, aim *Aim) { *aim = in.aim() })
}

func (in *Input) aim() Aim { return Aim{in.Yaw, min(max(in.Pitch, -maxPitch), maxPitch)} }

func move(w *ecs.World) {
	m, dt := ecs.AssetOf[Map](w), w.Dt()
	ecs.Each4(w, func(_ ecs.Entity, in *Input, pos *Pos, vel *Vel, stance *Stance) {
		steer(vel, in, stance.Grounded, dt)
		falling := vel.Z < 0
		m.slide(pos, vel, dt)
		stance.Grounded = falling && vel.Z == 0
		stance.Animation = animation(*vel, stance.Grounded)
	})
}

// steer applies a tick of the player's keys, and of gravity.
func steer(vel *Vel, in *Input, grounded bool, dt float32) {
	limit := airAcceleration * dt
	if grounded {
		limit = groundAcceleration * dt
	}
	v := ecs.Vec3(*vel)
	change := in.heading().Scale(runSpeed).Sub(ecs.Vec3{X: v.X, Y: v.Y})
	if size := change.Len(); size > limit {
		change = change.Scale(limit / size)
	}
	change.Z = float32(-gravity * dt) // the conversion keeps every processor from fusing it with the sum
	if grounded && in.Jump {
		change.Z = jumpSpeed
	}
	*vel = Vel(v.Add(change))
}

func animation(vel Vel, grounded bool) Animation {
	switch {
	case vel.Z > 0:
		return Jumping
	case !grounded:
		return Falling
	case vel != Vel{}:
		return Running
	}
	return Standing
}

// heading is the direction in which the keys point, or zero if none is held.
func (in *Input) heading() ecs.Vec3 {
	ahead := level(in.Yaw)
	right := ecs.Vec3{X: ahead.Y, Y: -ahead.X}
	return ahead.Scale(float32(in.Forward)).Add(right.Scale(float32(in.Right))).Unit()
}

// Direction returns the line of sight, at length 1.
func (a Aim) Direction() ecs.Vec3 {
	tilt := level(a.Pitch)
	return level(a.Yaw).Scale(tilt.X).Add(ecs.Vec3{Z: tilt.Y})
}

// level is the level direction that has this yaw.
func level(yaw float32) ecs.Vec3 {
	sin, cos := math.Sincos(float64(yaw))
	return ecs.Vec3{X: float32(cos), Y: float32(sin)}
}

func (p Pos) eye() ecs.Vec3 { return ecs.Vec3(p).Add(eyes) }
