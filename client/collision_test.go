package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

type wall struct{}

func TestPredictionCollidesWithOthers(t *testing.T) {
	stopAt := func(at *spot, x float32) { at.X = min(at.X, x-1) }
	for name, collide := range map[string]func(*ecs.World){
		"nested query": func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, at *spot, _ *stick) {
				ecs.Each(w, func(_ ecs.Entity, other *spot) { stopAt(at, other.X) }, ecs.With[wall]())
			})
		},
		"Everyone": func(w *ecs.World) {
			ecs.Each(w, func(_ ecs.Entity, other *spot) {
				ecs.Each2(w, func(_ ecs.Entity, at *spot, _ *stick) { stopAt(at, other.X) })
			}, ecs.With[wall](), ecs.Everyone())
		},
		"SpaceOf": func(w *ecs.World) {
			walls := ecs.SpaceOf[spot](w, ecs.With[wall]())
			ecs.Each2(w, func(_ ecs.Entity, at *spot, _ *stick) {
				if other, near := walls.Position(walls.Nearest(ecs.Vec3{X: at.X}, 2, nil)); near {
					stopAt(at, other.X)
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := stage(t, walkers.With(ecs.Component[wall](), ecs.Shared(collide)), "rtt=200ms", client.Bot{})
			obstacle := s.World().Spawn(spot{X: 5}, wall{})
			s.hold(stick{X: 1})
			for range 120 {
				s.Step()
				require.LessOrEqual(t, s.drawn(s.me()), 4.0)
			}
			assert.InDelta(t, 4, s.drawn(s.me()), 1e-6)
			assert.Zero(t, s.player.Stats().Corrections)

			s.World().Despawn(obstacle)
			s.Run(time.Second)
			assert.Greater(t, s.drawn(s.me()), s.actual(s.me()))
		})
	}
}

func TestWhatPredictionDoesToOthersIsUndone(t *testing.T) {
	for name, meddle := range map[string]func(*ecs.World, ecs.Entity){
		"write":   func(w *ecs.World, e ecs.Entity) { ecs.Get[spot](w, e).X = 99 },
		"remove":  func(w *ecs.World, e ecs.Entity) { ecs.Remove[spot](w, e) },
		"despawn": func(w *ecs.World, e ecs.Entity) { w.Despawn(e) },
	} {
		t.Run(name, func(t *testing.T) {
			var other ecs.Entity
			var meddling bool
			var predicted spot
			s := stage(t, walkers.With(ecs.Shared(func(w *ecs.World) {
				if !w.Predicting() {
					return
				}
				if meddling && ecs.Has[spot](w, other) {
					meddle(w, other)
				}
				predicted, _ = ecs.Read[spot](w, other)
			})), "rtt=100ms", client.Bot{})
			other, meddling = s.World().Spawn(spot{X: 5}), true
			s.Run(time.Second)
			assert.NotEqual(t, spot{X: 5}, predicted)
			assert.InDelta(t, 5, s.drawn(other), 1e-6)
			meddling = false
			s.Run(4 * s.Period)
			assert.Equal(t, spot{X: 5}, predicted)
		})
	}
}
