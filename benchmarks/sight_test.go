package benchmarks

import (
	"testing"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems/interest"
)

// BenchmarkArenaLineOfSight is BenchmarkArena with line of sight.
func BenchmarkArenaLineOfSight(b *testing.B) {
	measureArena(b, arena.Game.With(arena.LineOfSight))
}

// BenchmarkInterestPass times the whole interest pass of one frame, for the usual players and ten times as many.
func BenchmarkInterestPass(b *testing.B) { atSizes(b, "players", []int{100, 1000}, measureInterest) }

func measureInterest(b *testing.B, players int) {
	const ticksPerFrame = 3
	for _, c := range []struct {
		name string
		game *ecs.Game
	}{{"rings", arena.Game}, {"lineOfSight", arena.Game.With(arena.LineOfSight)}} {
		b.Run(c.name, func(b *testing.B) {
			m := sessiontest.New(b, c.game, sessiontest.Config{Seed: 1, Seats: players})
			for range players {
				m.Join(client.BotOf(arena.Bot))
			}
			m.Run(500 * time.Second / time.Duration(players))

			var views []interest.View
			for seat := range m.World().Seats() {
				views = append(views, interest.View{Seat: seat, RTT: 100 * time.Millisecond})
			}
			frames := ecs.NewFrames(m.World())
			pass, none := interest.NewPass(frames), new(bitset.BitSet)
			var frame uint64
			play := func() {
				m.Run(ticksPerFrame * m.Period)
				frame++
				frames.Capture(frame)
			}
			look := func() {
				pass.Prepare()
				for i := range views {
					pass.Look(&views[i], none, none)
				}
			}
			for range 10_000 / players {
				play()
				look()
			}
			// Playing takes far longer than the pass, so the timer runs on and the pass is timed apart.
			var cost sessiontest.Cost
			for b.Loop() {
				play()
				start := time.Now()
				look()
				cost.Ticks = append(cost.Ticks, time.Since(start))
			}
			b.ReportMetric(float64(cost.Mean()), "ns/op")
			b.ReportMetric(float64(cost.Quantile(0.5)), "p50-ns")
			b.ReportMetric(testing.AllocsPerRun(10, look), "allocs/pass")
		})
	}
}
