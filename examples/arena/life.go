package arena

import "github.com/tickwire/tickwire/ecs"

const (
	fullHealth   = 100
	respawnDelay = 2 * second
)

// join gives a seat its first player, somewhere on the floor.
func join(w *ecs.World, seat *ecs.Seat) { spawn(w, seat, spawnPoint(w)) }

func spawnPoint(w *ecs.World) ecs.Vec3 { return ecs.AssetOf[Map](w).anywhere(w.Rand()) }

func spawn(w *ecs.World, seat *ecs.Seat, at ecs.Vec3) {
	seat.Control(w.Spawn(Pos(at), Vel{}, Aim{}, Stance{Seat: seat.ID(), Grounded: true}, Weapons{}, Health{HP: fullHealth}))
}

// leave removes the ghost of a player who quits while dead.
func leave(w *ecs.World, seat *ecs.Seat) { w.Despawn(seat.Viewpoint()) }

// hurt does nothing to the zero entity, which is what a miss hits.
func hurt(w *ecs.World, victim, weapon ecs.Entity, damage uint8) {
	if health := ecs.Get[Health](w, victim); health != nil && health.HP > 0 {
		by, _ := ecs.Read[ecs.Owner](w, weapon)
		health.HP -= min(damage, health.HP)
		health.lastBlow = Kill{By: by.Seat, Victim: w.SeatOf(victim).ID(), Rocket: ecs.Has[Rocket](w, weapon)}
	}
}

func die(w *ecs.World) {
	ecs.Each2(w, func(me ecs.Entity, health *Health, pos *Pos) {
		if health.HP == 0 {
			seat := w.SeatOf(me)
			seat.Follow(w.Spawn(Ghost{RespawnAt: w.Tick() + respawnDelay, place: spawnPoint(w)}, *pos, ecs.Owner{Seat: seat.ID()}))
			w.Despawn(me)
			score(w, health.lastBlow)
		}
	})
}

// respawn ends ghosts, which returns each seat's view to the player that it controls.
func respawn(w *ecs.World) {
	ecs.Each(w, func(me ecs.Entity, ghost *Ghost) {
		if w.Tick() >= ghost.RespawnAt {
			spawn(w, w.SeatOf(me), ghost.place)
			w.Despawn(me)
		}
	})
}
