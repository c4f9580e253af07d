package benchmarks

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// BenchmarkInspector plays the arena of 100 twice, in step, and inspects one
// match as often as the page does. One op is the nine ticks between two inspections.
func BenchmarkInspector(b *testing.B) {
	for _, motionless := range []int{0, 100_000} {
		b.Run(fmt.Sprintf("motionless=%d", motionless), func(b *testing.B) {
			game := arena.Game.With(
				ecs.Component[scenery](), systems.InterestOf[scenery](systems.Ring{Radius: arena.FarRadius, Hz: 5}),
				ecs.OnStart(func(w *ecs.World) {
					for range motionless {
						w.Spawn(arena.Pos{X: anywhere(w, 512), Y: anywhere(w, 512)}, scenery{})
					}
				}))
			var matches [2]*sessiontest.Match
			for i := range matches {
				matches[i] = sessiontest.New(b, game, sessiontest.Config{Seed: 1, Link: cleanLink})
				for range 100 {
					matches[i].Join(client.BotOf(arena.Bot))
				}
				matches[i].Run(5 * time.Second)
			}
			watched := matches[1]
			focus := session.Focus{Player: watched.Players()[0].Seat().Player()}

			const ticks = 9
			var took [3][]time.Duration
			for b.Loop() {
				start := time.Now()
				watched.Session().Inspect(watched.Now(), focus)
				took[2] = append(took[2], time.Since(start))
				for turn := range matches {
					i := (turn + len(took[2])) % 2 // they take turns to go first
					m := matches[i]
					var busy time.Duration
					for range ticks {
						m.StepClients()
						start = time.Now()
						m.StepServer()
						busy += time.Since(start)
					}
					took[i] = append(took[i], busy/ticks)
				}
			}
			b.ReportMetric(0, "ns/op")
			for i, unit := range []string{"unwatched-µs/tick", "watched-µs/tick", "µs/copy"} {
				slices.Sort(took[i])
				b.ReportMetric(float64(took[i][len(took[i])/2])/float64(time.Microsecond), unit)
			}
		})
	}
}
