package rewind_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

// sides reports whether the newest tick had an entity on the screen, and whether the server could have hit it.
func (g *gallery) sides(e ecs.Entity) (drawn, hittable bool) {
	_, drawn = g.drawn[g.World().Tick()][e]
	_, hittable = g.rewound[g.World().Tick()][e]
	return drawn, hittable
}

func TestALifeThatHasEndedIsNotHitThoughStillDrawn(t *testing.T) {
	g := newGallery(t, "rtt=100ms")
	e := g.target(near)
	g.Run(time.Second)
	g.World().Despawn(e)
	for range 10 {
		g.Step()
		drawn, hittable := g.sides(e)
		require.True(t, drawn)
		require.False(t, hittable)
	}
}

func TestALifeIsNotHitBeforeItIsDrawn(t *testing.T) {
	for _, distance := range distances {
		for _, reshaped := range []bool{false, true} {
			g := newGallery(t, "rtt=100ms")
			for range 8 { // enough for ids to be reused
				e, hits := g.target(distance), 0
				for tick := range 61 {
					if reshaped && tick == 5 {
						ecs.Add(g.World(), e, badge{})
					}
					g.Step()
					drawn, hittable := g.sides(e)
					require.Equal(t, drawn, hittable, "%d ticks old, at %v m, reshaped: %v", tick, distance, reshaped)
					if hittable {
						hits++
					}
				}
				require.Greater(t, hits, 20)
				g.World().Despawn(e)
			}
		}
	}
}

func TestATargetIsNotHitWhereItWasBeforeATeleport(t *testing.T) {
	for phase := range 3 { // of the tick within a frame
		g := newGallery(t, "rtt=100ms")
		e := g.target(near)
		g.Run(time.Second + time.Duration(phase)*g.Period)
		ecs.Get[orbit](g.World(), e).X = -near
		for range 60 {
			g.Step()
			if at, hittable := g.rewound[g.World().Tick()][e]; hittable {
				require.Negative(t, at.X)
			}
		}
		assert.Less(t, g.miss(e), millimetres, "it can be hit where it now is")
	}
}

func TestWhatAPlayerIsNotSentIsNotHit(t *testing.T) {
	g := newGallery(t, "rtt=100ms")
	inRange, beyond := g.target(far), g.target(300)
	g.Run(time.Second)
	assert.Contains(t, g.rewound[g.World().Tick()], inRange)
	assert.NotContains(t, g.rewound[g.World().Tick()], beyond)
}
