package benchmarks

import (
	"testing"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/systems"
)

// BenchmarkRewoundRay has the arena's players fire in turn, each where it
// is aiming and across the whole hall, as if there were no walls.
func BenchmarkRewoundRay(b *testing.B) { atSizes(b, "players", sessionSizes, benchmarkRewoundRay) }

func benchmarkRewoundRay(b *testing.B, players int) {
	w := playedArena(b, players).World()
	var shooters []ecs.Entity
	var rays []ecs.Ray
	ecs.Each2(w, func(e ecs.Entity, pos *arena.Pos, aim *arena.Aim) {
		shooters = append(shooters, e)
		rays = append(rays, ecs.Ray{Origin: ecs.Vec3(*pos), Direction: aim.Direction(), Length: 150, Radius: 0.75})
	})
	hits := 0
	for i := 0; b.Loop(); i = (i + 1) % len(rays) {
		for range systems.SeenAlong[arena.Pos](w, shooters[i], rays[i], ecs.With[arena.Stance]()) {
			hits++
		}
	}
	b.ReportMetric(float64(hits)/float64(b.N), "hits/op")
}
