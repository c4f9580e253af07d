package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// lose runs for some ticks, in which nothing reaches the player.
func (s *scene) lose(ticks int) {
	s.player.Tap = func([]byte) bool { return false }
	s.Run(time.Duration(ticks) * s.Period)
	s.player.Tap = nil
}

// Without a second sample of where an entity has stopped, a client draws it past that place for good.
func TestWhatHasStoppedIsDrawnWhereItIs(t *testing.T) {
	type cloak struct{ On bool }
	game := walkers.With(
		ecs.Component[cloak](ecs.ServerOnly),
		systems.Interest[spot](systems.Ring{Radius: 5, Hz: 20}, systems.Ring{Radius: 400, Hz: 2}),
		systems.Filter(func(_ *ecs.World, _ *ecs.Seat, _ ecs.Entity, c cloak) bool { return !c.On }),
	)
	for name, stop := range map[string]func(s *scene, e ecs.Entity){
		"as a snapshot is lost": func(s *scene, e ecs.Entity) {
			ecs.Get[drift](s.World(), e).Speed = 0
			s.lose(15)
		},
		"as the session moves": func(s *scene, e ecs.Entity) {
			ecs.Get[drift](s.World(), e).Speed = 0
			s.Migrate(0)
		},
		"while hidden, as its removal is lost": func(s *scene, e ecs.Entity) {
			ecs.Get[cloak](s.World(), e).On = true
			s.lose(6)
			ecs.Get[drift](s.World(), e).Speed = 0
			s.lose(6)
			ecs.Get[cloak](s.World(), e).On = false
			s.lose(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := stage(t, game, "", client.Bot{})
			for phase := range 10 {
				e := s.World().Spawn(spot{X: 50}, drift{Speed: 5}, cloak{})
				s.Run(2*time.Second + time.Duration(3*phase)*s.Period)
				stop(s, e)
				s.moves(e, 240)
				assert.InDelta(t, s.actual(e), s.drawn(e), 0.01, "phase %d", phase)
			}
		})
	}
}

func TestAnEntityThatIsGainedAndEndsBetweenTwoDrawsLeavesTheScreen(t *testing.T) {
	s := stage(t, walkers, "", client.Bot{})
	e := s.World().Spawn(spot{X: 3})
	s.Run(time.Second)
	assert.True(t, s.screen().Alive(e))
	ecs.Add(s.World(), e, s.mine())
	s.Run(200 * time.Millisecond)
	s.World().Despawn(e)
	s.Run(time.Second)
	assert.False(t, s.screen().Alive(e))
}
