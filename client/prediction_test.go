package client_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

func TestOwnActionsShowAtOnce(t *testing.T) {
	s := stage(t, walkers, "rtt=200ms", client.Bot{})
	s.hold(stick{X: 1})
	s.Run(2 * s.Period)
	assert.Positive(t, s.drawn(s.me()))
	assert.Zero(t, s.actual(s.me()))
	for _, move := range s.moves(s.me(), 120) {
		require.InDelta(t, stride, move, stride/10)
	}
}

func TestACleanLinkNeedsNoCorrections(t *testing.T) {
	for _, path := range []string{"", "rtt=30ms", "rtt=100ms", "rtt=200ms", "rtt=400ms"} {
		t.Run(path, func(t *testing.T) {
			s := stage(t, walkers, path, fidget)
			replays := s.player.Stats().Replays
			s.Run(time.Minute)
			assert.Zero(t, s.player.Stats().Corrections)
			assert.Equal(t, replays, s.player.Stats().Replays)
		})
	}
}

func TestASmallErrorIsBlendedAndALargeOneIsNot(t *testing.T) {
	shoved := func(by float32) (largestMove float64) {
		s := stage(t, walkers, "rtt=100ms", client.Bot{})
		s.order(func(w *ecs.World) { ecs.Get[spot](w, s.me()).X += by })
		moves := s.moves(s.me(), 60)
		assert.InDelta(t, by, s.drawn(s.me()), 1e-3)
		assert.GreaterOrEqual(t, slices.Min(moves), 0.0)
		assert.Zero(t, s.player.Stats().Corrections, "the server's own act is no correction")
		return slices.Max(moves)
	}
	assert.Less(t, shoved(1), 0.25)
	assert.InDelta(t, 50, shoved(50), 1e-3)
}

func TestAMispredictionNamesItsTickAndField(t *testing.T) {
	const slipAt = 600
	s := stage(t, walkers.With(ecs.Shared(func(w *ecs.World) {
		if w.Tick() == slipAt && !w.Predicting() {
			ecs.Each(w, func(_ ecs.Entity, at *spot) { at.Y = 2 })
		}
	})), "rtt=100ms", fidget)
	var misses []client.Misprediction
	s.player.OnMisprediction = func(miss client.Misprediction) { misses = append(misses, miss) }
	s.Run(10 * time.Second)
	assert.Equal(t, []client.Misprediction{{Tick: slipAt, Entity: s.me(), Field: "spot.Y", Actual: 2}}, misses)
	assert.EqualValues(t, 1, s.player.Stats().Corrections)
}

func TestOnlyTheFirstRunOfATickIsNotAReplay(t *testing.T) {
	firstRuns, replayed := map[uint64]int{}, 0
	s := stage(t, walkers.With(ecs.Shared(func(w *ecs.World) {
		if w.Replaying() {
			replayed++
		} else if w.Predicting() {
			firstRuns[w.Tick()]++
		}
	})), "rtt=100ms", fidget)
	clear(firstRuns)
	replayed = 0
	for range 60 {
		s.order(func(w *ecs.World) { ecs.Get[spot](w, s.me()).Y++ })
	}
	assert.Greater(t, replayed, 60)
	assert.InDelta(t, 60, len(firstRuns), 1)
	for tick, runs := range firstRuns {
		assert.Equal(t, 1, runs, "tick %d", tick)
	}
}

func TestPredictionStopsWhenTheMatchEnds(t *testing.T) {
	s := stage(t, walkers, "rtt=100ms", client.Bot{})
	me := s.me()
	s.hold(stick{X: 1})
	s.Run(time.Second)
	s.order(func(w *ecs.World) { w.End("time") })
	s.RunUntil(time.Second, func() bool { return s.player.Outcome() != "" })
	final := s.actual(me)
	s.Run(500 * time.Millisecond)
	assert.InDelta(t, final, s.drawn(me), 2*stride)
	assert.Zero(t, s.player.Stats().Corrections)
}
