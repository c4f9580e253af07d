package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

func TestControlMovesToAnotherEntityWithInputsInFlight(t *testing.T) {
	for _, owned := range []bool{false, true} {
		t.Run(fmt.Sprint("owned before: ", owned), func(t *testing.T) {
			s := stage(t, walkers, "rtt=200ms", client.Bot{})
			first, second := s.me(), s.World().Spawn(spot{X: -20})
			if owned {
				ecs.Add(s.World(), second, s.mine())
			}
			s.hold(stick{X: 1})
			s.Run(time.Second)
			s.order(func(*ecs.World) { s.player.Seat().Control(second) })
			s.moves(second, 90)
			assert.Equal(t, second, s.player.View().Me())
			assert.Greater(t, s.drawn(second), s.actual(second))
			assert.InDelta(t, s.actual(first), s.drawn(first), 0.01)
			assert.Zero(t, s.player.Stats().Corrections)
		})
	}
}

func TestPredictionFollowsOwnership(t *testing.T) {
	// The player is nudged in every tick, so that every snapshot is replayed.
	s := stage(t, darts(false).With(ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, at *spot, _ *stick) { at.Y += 0.01 })
	})), "rtt=200ms", fidget)
	flying, resting := s.World().Spawn(spot{X: -500}, dart{}), s.World().Spawn(spot{X: 3})
	s.Run(time.Second)
	for range 3 {
		ecs.Add(s.World(), flying, s.mine())
		ecs.Add(s.World(), resting, s.mine())
		s.moves(flying, 60)
		assert.Greater(t, s.drawn(flying), s.actual(flying), "what is owned is ahead")
		assert.True(t, ecs.Has[ecs.Owner](s.screen(), resting))

		ecs.Remove[ecs.Owner](s.World(), flying)
		ecs.Remove[ecs.Owner](s.World(), resting)
		s.moves(flying, 60)
		assert.Less(t, s.drawn(flying), s.actual(flying), "what is not is behind")
		assert.False(t, ecs.Has[ecs.Owner](s.screen(), resting))
		assert.InDelta(t, 3, s.drawn(resting), 1e-6)
	}
}

func TestComponentsComeAndGoWithInputsInFlight(t *testing.T) {
	type boost struct{ Extra float32 }
	s := stage(t, walkers.With(ecs.Component[boost](ecs.Predicted), ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, at *spot, b *boost) { at.X += b.Extra })
	})), "rtt=200ms", client.Bot{})
	s.hold(stick{X: 1})
	s.order(func(w *ecs.World) { ecs.Add(w, s.me(), boost{stride}) })
	assert.InDelta(t, 2*stride, s.moves(s.me(), 90)[89], 0.01)
	s.order(func(w *ecs.World) { ecs.Remove[boost](w, s.me()) })
	assert.InDelta(t, stride, s.moves(s.me(), 90)[89], 0.01)
	assert.False(t, ecs.Has[boost](s.screen(), s.me()))
	assert.Zero(t, s.player.Stats().Corrections)
}

func TestARespawnIsPredictedFromItsNewPlace(t *testing.T) {
	s := stage(t, walkers, "rtt=200ms,loss=5%", fidget)
	for range 10 {
		dead := s.me()
		s.order(func(w *ecs.World) {
			w.Despawn(dead)
			s.player.Seat().Control(w.Spawn(spot{X: 100}))
		})
		s.Run(time.Second)
		assert.False(t, s.screen().Alive(dead))
		assert.Equal(t, s.me(), s.player.View().Me())
		assert.InDelta(t, s.actual(s.me()), s.drawn(s.me()), 15*stride)
	}
}

func TestAnNPCRunsTheSharedSystemsOnInputsThatTheServerWrites(t *testing.T) {
	s := stage(t, walkers.With(ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, in *stick) { in.X = 1 }, ecs.Without[ecs.Owner]())
	})), "rtt=100ms", client.Bot{})
	npc := s.World().Spawn(spot{}, stick{})
	s.Run(time.Second)
	for _, move := range s.moves(npc, 60) {
		require.InDelta(t, stride, move, stride/10)
	}
	assert.Zero(t, s.actual(s.me()))
}
