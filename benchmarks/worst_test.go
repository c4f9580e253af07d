package benchmarks

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// atPlayers runs a worst case at the usual size and at three times that, to show how it grows.
func atPlayers(b *testing.B, run func(b *testing.B, players int)) {
	atSizes(b, "players", []int{100, 300}, run)
}

// BenchmarkOneSpot is the arena with every player held within three metres of
// one point: all are in each other's innermost ring, and in every blast. They
// heal in every tick, or most would be dead and out of sight.
func BenchmarkOneSpot(b *testing.B) {
	const radius = 3
	game := arena.Game.With(ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, at *arena.Pos, _ *arena.Stance) {
			if far := (ecs.Vec3{X: at.X, Y: at.Y}).Len(); far > radius {
				at.X, at.Y = at.X*radius/far, at.Y*radius/far
			}
		})
	}), ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, health *arena.Health) { health.HP = 100 })
	}))
	atPlayers(b, func(b *testing.B, players int) {
		measure(b, game, client.BotOf(arena.Bot), players, cleanLink, 4*time.Second)
	})
}

// BenchmarkBadLinks is the arena with every client on a bad link of its own.
func BenchmarkBadLinks(b *testing.B) {
	atPlayers(b, func(b *testing.B, players int) {
		m, random := sessiontest.NewBench(b, arena.Game, sessiontest.Config{Seed: 1, Seats: players}), rand.New(rand.NewPCG(1, 1))
		for range players {
			m.Join(client.BotOf(arena.Bot)).SetLink(fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,dup=%d%%,reorder=%d%%,rate=%dKB/s",
				80+random.IntN(320), random.IntN(40), 1+random.IntN(10), random.IntN(5), random.IntN(5), 5+random.IntN(25)))
		}
		playAndReport(b, m, 6*time.Second)
	})
}
