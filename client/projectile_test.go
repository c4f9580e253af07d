package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

type dart struct{}

const dartStride = 0.5

// darts is walkers in which players throw darts, unless they are jammed on the server.
func darts(jammed bool) *ecs.Game {
	return walkers.With(ecs.Component[dart](), ecs.Shared(func(w *ecs.World) {
		ecs.Each3(w, func(_ ecs.Entity, at *spot, in *stick, owner *ecs.Owner) {
			if in.Fire && (w.Predicting() || !jammed) {
				w.Spawn(*at, dart{}, *owner)
			}
		})
	}, func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, at *spot) { at.X += dartStride }, ecs.With[dart]())
	}))
}

func dartsIn(w *ecs.World) (all []ecs.Entity) {
	ecs.Each(w, func(e ecs.Entity, _ *spot) { all = append(all, e) }, ecs.With[dart]())
	return all
}

var projectileLinks = []string{"rtt=200ms", "rtt=200ms,jitter=10ms,loss=10%"}

func (s *scene) throw() ecs.Entity {
	s.hold(stick{Fire: true})
	s.RunUntil(2*s.Period, func() bool { return len(dartsIn(s.screen())) == 1 })
	return dartsIn(s.screen())[0]
}

func TestAProjectileAppearsAtOnceAndMergesWithoutAJump(t *testing.T) {
	for _, path := range projectileLinks {
		t.Run(path, func(t *testing.T) {
			s := stage(t, darts(false), path, client.Bot{})
			for range 30 {
				local := s.throw()
				require.True(t, local.Local())
				s.Step()
				shown := local
				for range 60 {
					from := s.drawn(shown)
					s.Step()
					require.Len(t, dartsIn(s.screen()), 1)
					shown = dartsIn(s.screen())[0]
					require.InDelta(t, dartStride, s.drawn(shown)-from, dartStride/5)
				}
				require.Equal(t, []ecs.Entity{shown}, dartsIn(s.World()))
				require.Equal(t, local, s.player.View().Origin(shown))
				s.World().Despawn(shown)
				s.RunUntil(time.Second, func() bool { return dartsIn(s.screen()) == nil })
			}
		})
	}
}

func TestARefusedProjectileVanishes(t *testing.T) {
	for _, path := range projectileLinks {
		t.Run(path, func(t *testing.T) {
			s := stage(t, darts(true), path, client.Bot{})
			for range 30 {
				s.throw()
				s.RunUntil(600*time.Millisecond, func() bool { return dartsIn(s.screen()) == nil })
			}
		})
	}
}

func TestEachProjectileOfAVolleyKeepsItsOrigin(t *testing.T) {
	s := stage(t, darts(false), "rtt=200ms", client.Bot{})
	for range 8 {
		s.hold(stick{Fire: true})
		s.Step()
	}
	s.Step()
	places := map[ecs.Entity]float64{}
	for _, local := range dartsIn(s.screen()) {
		places[local] = s.drawn(local)
	}
	s.Run(60 * s.Period)
	require.Len(t, dartsIn(s.screen()), 8)
	for _, e := range dartsIn(s.screen()) {
		assert.InDelta(t, places[s.player.View().Origin(e)]+60*dartStride, s.drawn(e), dartStride/3)
	}
}
