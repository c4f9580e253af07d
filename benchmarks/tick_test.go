package benchmarks

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

const (
	cleanLink = "rtt=60ms"
	mixedLink = "rtt=20ms..200ms,loss=2%"
)

// measure fills a match with bots, plays until its buffers have reached their
// sizes, and then reports the server's side of a tick.
func measure(b *testing.B, game *ecs.Game, bot client.Bot, players int, link string, warmUp time.Duration) {
	m := sessiontest.NewBench(b, game, sessiontest.Config{Seed: 1, Seats: players, Link: link})
	for range players {
		m.Join(bot)
	}
	playAndReport(b, m, warmUp)
}

func playAndReport(b *testing.B, m *sessiontest.Bench, warmUp time.Duration) {
	m.Run(warmUp)
	m.Report(b)
	for _, p := range m.Players() {
		if p.Err() != nil || p.Stats().Desyncs > 0 {
			b.Fatalf("a client failed: %v, %d desyncs", p.Err(), p.Stats().Desyncs)
		}
	}
}

func BenchmarkArena(b *testing.B) { measureArena(b, arena.Game) }

func measureArena(b *testing.B, game *ecs.Game) {
	for _, players := range []int{10, 100, 1000} {
		b.Run(fmt.Sprintf("players=%d", players), func(b *testing.B) {
			warmUp := min(20*time.Second, 4000*time.Second/time.Duration(players))
			measure(b, game, client.BotOf(arena.Bot), players, cleanLink, warmUp)
		})
	}
}

type scenery struct{}

// BenchmarkMotionless adds 100,000 motionless entities to the arena of 100
// players, over the square kilometre around the hall. Players stream them in and
// out of view as they run and respawn.
func BenchmarkMotionless(b *testing.B) {
	for _, radius := range []float32{arena.NearRadius, arena.FarRadius} {
		b.Run(fmt.Sprintf("seenWithin=%gm", radius), func(b *testing.B) {
			game := arena.Game.With(
				ecs.Component[scenery](), systems.InterestOf[scenery](systems.Ring{Radius: radius, Hz: 5}),
				ecs.OnStart(func(w *ecs.World) {
					for range 100_000 {
						w.Spawn(arena.Pos{X: anywhere(w, 512), Y: anywhere(w, 512)}, scenery{})
					}
				}))
			measure(b, game, client.BotOf(arena.Bot), 100, cleanLink, 15*time.Second)
		})
	}
}

func BenchmarkCrowd(b *testing.B) {
	game := crowd.New(crowd.Generate(1))
	for _, c := range []struct {
		name, link string
		players    int
	}{{"players=10", cleanLink, 10}, {"players=100", cleanLink, 100}, {"players=100/mixed", mixedLink, 100}, {"players=1000", cleanLink, 1000}} {
		b.Run(c.name, func(b *testing.B) { measure(b, game, client.BotOf(crowd.Bot), c.players, c.link, 3*time.Second) })
	}
}

type walker struct {
	X, Y float32 `net:"min=-1024,max=1024,step=1/64,lerp"`
}

type heading struct{ Radians float32 }

// BenchmarkOpenWorld has 10,000 walkers on four square kilometres, each seen by about 40 of 1,000 players.
func BenchmarkOpenWorld(b *testing.B) {
	const halfWidth = 1000
	spawn := func(w *ecs.World) ecs.Entity {
		// Moving it after the spawn leaves neighbours with unrelated ids, as a long match does.
		e := w.Spawn(walker{}, heading{anywhere(w, math.Pi)})
		*ecs.Get[walker](w, e) = walker{anywhere(w, halfWidth), anywhere(w, halfWidth)}
		return e
	}
	game := ecs.Define("open world",
		ecs.Component[walker](), ecs.Component[heading](ecs.ServerOnly),
		systems.Interest[walker](),
		ecs.OnStart(func(w *ecs.World) {
			for range 9000 {
				spawn(w)
			}
		}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(spawn(w)) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, at *walker, h *heading) {
				h.Radians += anywhere(w, 0.1)
				sin, cos := math.Sincos(float64(h.Radians))
				at.X = min(max(at.X+6*w.Dt()*float32(cos), -halfWidth), halfWidth)
				at.Y = min(max(at.Y+6*w.Dt()*float32(sin), -halfWidth), halfWidth)
			})
		}))
	measure(b, game, client.Bot{}, 1000, cleanLink, 3*time.Second)
}

func anywhere(w *ecs.World, limit float32) float32 { return limit * (2*w.Rand().Float32() - 1) }
