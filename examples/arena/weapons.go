package arena

import (
	"iter"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	rifleReload = second / 4
	rifleDamage = 20
	rifleRange  = 150

	rocketReload = second
	rocketSpeed  = 25
	splashRadius = 4
	splashDamage = 70 // at the centre, fading to nothing at the edge
	splashPush   = 12 // m/s, likewise

	// To a weapon, a player is a ball this large.
	hitRadius = 0.75
	// Firing lasts this long, so that the far ring's snapshots catch it.
	recoil = second / 5
)

// trigger is the part of firing that a client can predict.
func trigger(w *ecs.World) {
	now := w.Tick()
	ecs.Each3(w, func(me ecs.Entity, in *Input, weapons *Weapons, stance *Stance) {
		if in.Rifle && now >= weapons.RifleReady {
			weapons.RifleReady = now + rifleReload
		}
		if in.Rocket && now >= weapons.RocketReady {
			weapons.RocketReady = now + rocketReload
			eye, direction := sight(w, me)
			owner, _ := ecs.Read[ecs.Owner](w, me)
			w.Spawn(Rocket{}, Pos(eye), Vel(direction.Scale(rocketSpeed)), owner)
		}
		stance.Firing = weapons.RifleReady > now+rifleReload-recoil || weapons.RocketReady > now+rocketReload-recoil
	})
}

// fly carries rockets straight on, and stops them at walls.
func fly(w *ecs.World) {
	m, step := ecs.AssetOf[Map](w), rocketSpeed*w.Dt()
	ecs.Each2(w, func(_ ecs.Entity, pos *Pos, vel *Vel) {
		from, direction := ecs.Vec3(*pos), ecs.Vec3(*vel).Unit()
		if free := m.Cast(from, direction, step+clearance); free < step+clearance {
			*pos, *vel = Pos(from.Add(direction.Scale(max(free-clearance, 0)))), Vel{}
		} else {
			*pos = Pos(from.Add(direction.Scale(step)))
		}
	}, ecs.With[Rocket]())
}

// shoot resolves the rifle shots of this tick. A client, which is sent nobody
// else's health, hurts nobody, but learns at once whether it has hit.
func shoot(w *ecs.World) {
	m := ecs.AssetOf[Map](w)
	ecs.Each(w, func(me ecs.Entity, weapons *Weapons) {
		if weapons.RifleReady == w.Tick()+rifleReload {
			eye, direction := sight(w, me)
			victim, length := rifleHit(w, me, eye, direction, m.Cast(eye, direction, rifleRange))
			ecs.Emit(w, Flash{me, length, victim != 0}, ecs.Near(me))
			systems.NoteShot(w, me, victim)
			hurt(w, victim, me, rifleDamage)
		}
	})
}

// rifleHit returns the first player on a ray as the shooter saw them, or zero, and where the ray ends.
func rifleHit(w *ecs.World, shooter ecs.Entity, eye, direction ecs.Vec3, length float32) (victim ecs.Entity, end float32) {
	ray := ecs.Ray{Origin: eye, Direction: direction, Length: length, Radius: hitRadius}
	for e, pos := range systems.SeenAlong[Pos](w, shooter, ray, ecs.With[Stance]()) {
		if along := ecs.Vec3(pos).Sub(eye).Dot(direction); along > 0 && along < length {
			victim, length = e, along
		}
	}
	return victim, length
}

// explode sets off the rockets that have met a wall, or a player other than their shooter.
func explode(w *ecs.World) {
	ecs.Each2(w, func(rocket ecs.Entity, pos *Pos, vel *Vel) {
		struck := *vel == Vel{}
		for e := range playersAround(w, ecs.Vec3(*pos), hitRadius) {
			struck = struck || w.SeatOf(e) != w.SeatOf(rocket)
		}
		if struck {
			splash(w, rocket, ecs.Vec3(*pos))
			w.Despawn(rocket)
		}
	}, ecs.With[Rocket]())
}

// splash hurts and throws everyone near who has no cover, the shooter too: that is a rocket jump.
func splash(w *ecs.World, rocket ecs.Entity, centre ecs.Vec3) {
	m := ecs.AssetOf[Map](w)
	for e, offset := range playersAround(w, centre, splashRadius) {
		if !m.Sees(centre, centre.Add(offset)) {
			continue
		}
		force := 1 - offset.Len()/splashRadius
		hurt(w, e, rocket, uint8(force*splashDamage))
		vel := ecs.Get[Vel](w, e)
		*vel = Vel(ecs.Vec3(*vel).Add(offset.Unit().Scale(force * splashPush)))
	}
}

// sight returns where a player looks from, and in which direction.
func sight(w *ecs.World, player ecs.Entity) (eye, direction ecs.Vec3) {
	pos, _ := ecs.Read[Pos](w, player)
	in, _ := ecs.Read[Input](w, player)
	return pos.eye(), in.aim().Direction()
}

// playersAround yields the players within radius of a point, with their offsets
// from it. It reads the players' own columns, so scenery costs it nothing.
func playersAround(w *ecs.World, centre ecs.Vec3, radius float32) iter.Seq2[ecs.Entity, ecs.Vec3] {
	return func(yield func(ecs.Entity, ecs.Vec3) bool) {
		for players := range ecs.Tables(w, ecs.With[Stance]()) {
			for row, pos := range ecs.Column[Pos](players) {
				offset := ecs.Vec3(pos).Sub(centre)
				if offset.Dot(offset) < radius*radius && !yield(players.Entities()[row], offset) {
					return
				}
			}
		}
	}
}
