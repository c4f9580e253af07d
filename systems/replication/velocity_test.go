package replication_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type (
	place struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64"`
	}
	pace struct {
		X, Y float32 `net:"min=-16,max=16,step=1/8"`
	}
)

// wander plays entities that swerve at random, some with no pace, and returns the bits sent of them.
func wander(t *testing.T, options ...ecs.Option) uint64 {
	moving := true
	game := ecs.Define("wander", ecs.Options(options...), ecs.Component[place](), ecs.Component[pace](), ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(e ecs.Entity, at *place) {
			if v := ecs.Get[pace](w, e); moving && v == nil {
				at.X += w.Dt()
			} else if moving {
				v.X, v.Y = 0.99*v.X+w.Rand().Float32()-0.5, 0.99*v.Y+w.Rand().Float32()-0.5
				at.X, at.Y = at.X+v.X*w.Dt(), at.Y+v.Y*w.Dt()
			}
		})
	}))
	m := sessiontest.New(t, game, sessiontest.Config{Seed: 1, Link: "rtt=60ms,loss=5%"})
	for i := range 80 {
		if i%10 == 0 {
			m.World().Spawn(place{})
		}
		m.World().Spawn(place{}, pace{})
	}
	p := m.Join(client.Bot{})
	m.Run(5 * time.Second)
	moving = false
	m.Run(time.Second)

	require.Zero(t, p.Stats().Desyncs)
	ecs.Each(m.World(), func(e ecs.Entity, at *place) {
		got, _ := ecs.Read[place](p.View().Latest(), e)
		require.LessOrEqual(t, math.Hypot(float64(got.X-at.X), float64(got.Y-at.Y)), 1.0/64)
	})
	return m.Session().Stats().Entities.Bits
}

func TestVelocityShrinksPositions(t *testing.T) {
	assert.Less(t, float64(wander(t, ecs.Velocity[place, pace]())), 0.9*float64(wander(t)))
}

func TestABadVelocityIsNamed(t *testing.T) {
	for cause, option := range map[string]ecs.Option{
		"equally many":      ecs.Options(ecs.Component[glow](), ecs.Velocity[place, glow]()),
		"range and a step":  ecs.Options(ecs.Component[health](), ecs.Velocity[health, pace]()),
		"sent in steps":     ecs.Options(ecs.Component[glow](ecs.ServerOnly), ecs.Velocity[place, glow]()),
		"one Velocity only": ecs.Options(ecs.Velocity[place, pace](), ecs.Velocity[pace, place]()),
	} {
		t.Run(cause, func(t *testing.T) {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), cause) }()
			ecs.Define("bad", ecs.Component[place](), ecs.Component[pace](), option)
		})
	}
}

func TestAnEntityWithAVelocityIsDrawnInPlace(t *testing.T) {
	type trace struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64"`
		Mark bool    `net:"-"`
	}
	game := ecs.Define("marked", ecs.Component[trace](), ecs.Component[pace](), ecs.Velocity[trace, pace](),
		ecs.Server(func(w *ecs.World) { ecs.Each(w, func(_ ecs.Entity, at *trace) { at.X += w.Dt() }) }))
	m := sessiontest.New(t, game, sessiontest.Config{Seed: 1})
	e, p := m.World().Spawn(trace{}, pace{X: 1}), m.Join(client.Bot{})
	m.Run(time.Second)
	ecs.Get[trace](p.View().World(), e).Mark = true
	m.Run(time.Second)
	assert.True(t, ecs.Get[trace](p.View().World(), e).Mark, "the view made the entity anew")
}
