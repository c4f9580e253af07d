package main

import (
	"math"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	gunRange    = 25
	guardRange  = 12
	damage      = 10
	reloadTicks = 20
)

// Fighter is a player's soldier, or a guard, whose squad is zero.
type Fighter struct {
	Health uint8 `net:"max=100"`
	Squad  ecs.Team
}

// Gun is hidden from all but its owner.
type Gun struct {
	Ammo  uint8  `net:"max=99"`
	Ready uint64 `net:"-"` // the tick of its next shot
}

// Guard marks a fighter that the server plays.
type Guard struct{}

// Loot lies on the ground until a player walks over it.
type Loot struct {
	Ammo, Health uint8 `net:"max=99"`
}

// Shot is a tracer to draw.
type Shot struct{ From, To Pos }

func (f *Fighter) hurt(by uint8) { f.Health -= min(by, f.Health) }

// patrol presses the guards' keys, so that they move and shoot by the players' rules.
func patrol(w *ecs.World) {
	players := ecs.SpaceOf[Pos](w, ecs.With[Fighter](), ecs.Without[Guard]())
	ecs.Each2(w, func(_ ecs.Entity, in *Input, at *Pos) {
		*in = Input{}
		if prey, near := players.Position(players.Nearest(at.vec(), guardRange, nil)); near {
			way := prey.Sub(at.vec()).Unit()
			*in = Input{DX: way.X, DY: way.Y, Aim: angleOf(way), Fire: true}
		}
	}, ecs.With[Guard]())
}

func scavenge(w *ecs.World) {
	ground := ecs.SpaceOf[Pos](w, ecs.With[Loot]())
	ecs.Each3(w, func(_ ecs.Entity, at *Pos, f *Fighter, gun *Gun) {
		for e := range ground.Within(at.vec(), 1.5) {
			loot := ecs.Get[Loot](w, e)
			gun.Ammo, f.Health = min(gun.Ammo+loot.Ammo, 99), min(f.Health+loot.Health, 100)
			*loot = Loot{} // the despawn waits for the system's end, and a second player must find nothing
			w.Despawn(e)
		}
	}, ecs.Without[Guard]())
}

// shoot judges each shot by what its shooter had on the screen.
func shoot(w *ecs.World) {
	island := ecs.AssetOf[Island](w)
	ecs.Each4(w, func(me ecs.Entity, in *Input, at *Pos, shooter *Fighter, gun *Gun) {
		if !in.Fire || gun.Ammo == 0 || w.Tick() < gun.Ready {
			return
		}
		gun.Ammo, gun.Ready = gun.Ammo-1, w.Tick()+reloadTicks

		sin, cos := math.Sincos(float64(in.Aim))
		ray := ecs.Ray{Origin: at.vec(), Direction: ecs.Vec3{X: float32(cos), Y: float32(sin)}, Radius: 0.7}
		ray.Length = island.clearance(ray.Origin, ray.Direction, gunRange)
		var victim *Fighter
		far := ray.Length
		for e, was := range systems.SeenAlong[Pos](w, me, ray, ecs.With[Fighter]()) {
			if f, d := ecs.Get[Fighter](w, e), was.vec().Sub(ray.Origin).Len(); f.Squad != shooter.Squad && d < far {
				victim, far = f, d
			}
		}
		if victim != nil {
			victim.hurt(damage)
		}
		end := ray.Origin.Add(ray.Direction.Scale(far))
		ecs.Emit(w, Shot{From: *at, To: Pos{X: end.X, Y: end.Y}}, ecs.Near(me))
	})
}

// bury turns the fallen into loot.
func bury(w *ecs.World) {
	ecs.Each3(w, func(e ecs.Entity, at *Pos, f *Fighter, gun *Gun) {
		if f.Health == 0 {
			alight(w, e)
			w.Despawn(e)
			w.Spawn(*at, Loot{Ammo: max(gun.Ammo, 10)})
		}
	})
}

func angleOf(way ecs.Vec3) float32 { return float32(math.Atan2(float64(way.Y), float64(way.X))) }
