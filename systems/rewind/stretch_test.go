package rewind_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

// slowedBy gives a link of 100 ms or more a divisor, at the next grade.
func slowedBy(divisor int) ecs.Option {
	return systems.Governor(governor.Config{Strained: governor.Limits{Ping: 100 * time.Millisecond}, Divisors: [...]int{1, divisor, divisor}, Window: 1})
}

func TestAFarTargetIsDrawnSmoothlyInASlowedRing(t *testing.T) {
	const stride = 6.0 / 60
	for _, divisor := range []int{2, 4} {
		g := newGallery(t, "rtt=160ms", slowedBy(divisor))
		e := g.target(far)
		g.Run(4 * time.Second)
		for range 300 {
			g.Step()
			tick := g.World().Tick()
			// It neither stalls nor jumps, though it cuts corners, and ticks fall unevenly among the client's frames.
			require.InEpsilon(t, stride, ecs.Vec3(g.drawn[tick][e]).Sub(ecs.Vec3(g.drawn[tick-1][e])).Len(), 0.5, "divisor %d", divisor)
		}
	}
}

func TestBothSidesAgreeWhileTheDivisorChanges(t *testing.T) {
	for _, distance := range distances {
		g := newGallery(t, "rtt=95ms", slowedBy(2))
		_, worst := g.compare(g.target(distance), func(tick int) {
			if link, due := map[int]string{0: "rtt=105ms", 200: "rtt=95ms"}[tick]; due {
				g.player.SetLink(link)
			}
		})
		require.EqualValues(t, 2, g.Session().Stats().Links.Changes)
		assert.Less(t, worst, 2*millimetres, "at %v m", distance)
	}
}

func TestATargetDrawnFromASampleOlderThanTheRingIsStillSeen(t *testing.T) {
	g := newGallery(t, "rtt=160ms", slowedBy(4))
	e := g.target(far)
	g.Run(3 * time.Second)
	share, worst := g.compare(e, nil)
	assert.Greater(t, share, 0.6)
	assert.Less(t, worst, 0.15, "the client cuts across a curve that the server follows more closely")
}
