package benchmarks

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

type (
	outsideNote   struct{ Player, Text string }
	outsideCareer struct {
		Wins  int
		Items map[string]int
	}
)

// BenchmarkWork is one request's start, encoding and result, in batches of so many.
func BenchmarkWork(b *testing.B) {
	atSizes(b, "pending", []int{2, 25, 250}, func(b *testing.B, pending int) {
		results := 0
		game := ecs.Define("work", systems.Work(func(*ecs.World, outsideNote, outsideNote, error) { results++ }))
		m := sessiontest.New(b, game, sessiontest.Config{})
		sessiontest.Work(m, func(_ context.Context, _ string, note outsideNote) (outsideNote, error) { return note, nil })
		for b.Loop() {
			for i := range pending {
				require.NoError(b, systems.Start(m.World(), strconv.Itoa(i), outsideNote{"ann", "guild"}))
			}
			m.Run(2 * sessiontest.WorkTime)
		}
		require.Equal(b, b.N*pending, results)
		storeReportEach(b, pending, "request")
	})
}

// BenchmarkTopic is one message published and heard by a session, in ticks of so many.
func BenchmarkTopic(b *testing.B) {
	atSizes(b, "messages", []int{1, 6, 64}, func(b *testing.B, messages int) {
		heard := 0
		m := sessiontest.New(b, ecs.Define("topic", systems.Topic(func(*ecs.World, string, outsideNote) { heard++ })), sessiontest.Config{})
		for b.Loop() {
			for range messages {
				require.NoError(b, systems.Publish(m.World(), outsideNote{"ann", "good game"}))
			}
			m.Step()
		}
		require.Equal(b, b.N*messages, heard)
		storeReportEach(b, messages, "message")
	})
}

// BenchmarkProgress is the session's part in saving the progress of all its players, each of whom has won.
func BenchmarkProgress(b *testing.B) {
	game := ecs.Define("progress", systems.Progress(outsideCareer{Items: map[string]int{"stick": 1, "hat": 2}}))
	atSizes(b, "players", sessionSizes, func(b *testing.B, players int) {
		w := ecs.NewWorld(game, ecs.Settings{Seats: players})
		for i := range players {
			_, err := w.Join(strconv.Itoa(i))
			require.NoError(b, err)
		}
		for ledger := progress.Of(w); b.Loop(); {
			for seat := range w.Seats() {
				systems.ProgressOf[outsideCareer](w, seat).Wins++
			}
			require.NoError(b, progress.Cut.Deliver(w, ledger.Stamp+1))
			require.NoError(b, progress.Saved.Deliver(w, ledger.Stamp))
		}
	})
}
