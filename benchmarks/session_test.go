package benchmarks

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
)

var sessionSizes = []int{10, 100, 1000}

// playedArena has had its bots for long enough that each sees the others.
func playedArena(b *testing.B, players int) *sessiontest.Match {
	m := sessiontest.New(b, arena.Game, sessiontest.Config{Seed: 1, Seats: players, Link: cleanLink})
	for range players {
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(min(10*time.Second, 1500*time.Second/time.Duration(players)))
	return m
}

// BenchmarkJoinAtOnce has all of an arena's players dial in one tick, and times the server's side of the next second.
func BenchmarkJoinAtOnce(b *testing.B) {
	atSizes(b, "players", sessionSizes, func(b *testing.B, players int) {
		var worst, all sessiontest.Cost
		for b.Loop() {
			m := sessiontest.NewBench(b, arena.Game, sessiontest.Config{Seed: 1, Seats: players, Link: cleanLink})
			for range players {
				m.Join(client.BotOf(arena.Bot))
			}
			m.Measure(time.Second, nil)
			require.Equal(b, players, m.Cost().End.Players)
			worst.Ticks, all.Ticks = append(worst.Ticks, slices.Max(m.Cost().Ticks)), append(all.Ticks, m.Cost().Ticks...)
		}
		b.ReportMetric(float64(all.Mean()), "ns/op")
		b.ReportMetric(float64(worst.Quantile(0.5)), "worst-tick-ns")
	})
}

// BenchmarkMigration is the work of both processes in the pause, for the arena.
func BenchmarkMigration(b *testing.B) {
	atSizes(b, "players", sessionSizes, func(b *testing.B, players int) {
		m := playedArena(b, players)
		for b.Loop() {
			m.Migrate(0)
		}
	})
}
