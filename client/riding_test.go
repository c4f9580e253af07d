package client_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

var rides = walkers.With(systems.Interest[spot](), systems.Riding())

func (s *scene) mount(rider, carrier ecs.Entity) {
	s.order(func(w *ecs.World) { ecs.Add(w, rider, systems.Rider{On: carrier, Offset: ecs.Vec3{X: 1}}) })
	s.Run(time.Second)
}

// requireTogether checks that a rider stays on its moving carrier.
func (s *scene) requireTogether(rider, carrier ecs.Entity) {
	from := s.drawn(carrier)
	for range 180 {
		s.Step()
		require.InDelta(s.t, s.drawn(carrier)+1, s.drawn(rider), 1e-4)
		require.InDelta(s.t, s.actual(carrier)+1, s.actual(rider), 1e-4)
	}
	require.Greater(s.t, s.drawn(carrier), from+10)
	require.Zero(s.t, s.player.Stats().Corrections)
}

func TestARiderSharesAPredictedCarriersPresent(t *testing.T) {
	for _, owned := range []bool{false, true} {
		t.Run(fmt.Sprint("owned: ", owned), func(t *testing.T) {
			s := stage(t, rides, "rtt=200ms", client.Bot{})
			rider := s.World().Spawn(spot{})
			if owned {
				ecs.Add(s.World(), rider, s.mine())
			}
			s.hold(stick{X: 1})
			s.mount(rider, s.me())
			replays := s.player.Stats().Replays
			s.requireTogether(rider, s.me())
			assert.Greater(t, s.drawn(rider), s.actual(rider))
			assert.Equal(t, replays, s.player.Stats().Replays)
		})
	}
}

func TestARiderSharesARemoteCarriersPast(t *testing.T) {
	s := stage(t, rides, "rtt=200ms,loss=5%", client.Bot{})
	rider, carrier := s.World().Spawn(spot{}), s.World().Spawn(spot{X: 20}, drift{walkSpeed})
	s.mount(rider, carrier)
	s.requireTogether(rider, carrier)
}

func TestAPassengerStaysOnItsCarrierAndWalksOffIt(t *testing.T) {
	s := stage(t, rides, "rtt=200ms", client.Bot{})
	carrier := s.World().Spawn(spot{}, drift{walkSpeed})
	s.mount(s.me(), carrier)
	s.requireTogether(s.me(), carrier)
	s.order(func(w *ecs.World) { ecs.Remove[systems.Rider](w, s.me()) })
	moves := s.moves(s.me(), 60)
	assert.Less(t, slices.Max(moves), 2.5*stride, "stepping off is no jump")
	assert.Greater(t, slices.Min(moves), -stride)
	assert.InDelta(t, s.actual(s.me()), s.drawn(s.me()), 1e-3)
}

func TestRidersInACircleStayPut(t *testing.T) {
	s := stage(t, rides, "", client.Bot{})
	a, b := s.World().Spawn(spot{X: 2}), s.World().Spawn(spot{X: 7})
	ecs.Add(s.World(), a, systems.Rider{On: b})
	s.mount(b, a)
	assert.Equal(t, []float64{2, 7}, []float64{s.actual(a), s.actual(b)})
}

func TestAPassengerOnAParkedCarrierIsNotCorrected(t *testing.T) {
	s := stage(t, rides, "rtt=100ms", client.Bot{})
	s.mount(s.me(), s.World().Spawn(spot{X: 1.001})) // between two steps
	s.Run(time.Second)
	assert.Zero(t, s.player.Stats().Corrections)
}
