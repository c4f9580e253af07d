package systems_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// scatter starts a match around one player, in which ids say nothing of places.
func scatter(t *testing.T, link string, farHz float64, components ...any) (*sessiontest.Match, *sessiontest.Player, []ecs.Entity) {
	game := field(systems.Interest[position](systems.Ring{Radius: 20, Hz: 20}, systems.Ring{Radius: 60, Hz: farHz}))
	m := sessiontest.New(t, game, sessiontest.Config{Seed: 1, Link: link})
	entities := make([]ecs.Entity, 2000)
	for i := range entities {
		entities[i] = m.World().Spawn(append(components, position{})...)
		*ecs.Get[position](m.World(), entities[i]) = strewn(m.World().Rand())
	}
	p := m.Join(client.Bot{})
	m.Run(3 * time.Second)
	return m, p, entities
}

func strewn(random *rand.Rand) position {
	return position{X: 800*random.Float32() - 400, Y: 800*random.Float32() - 400}
}

func distance(w *ecs.World, e ecs.Entity) float32 {
	at, _ := ecs.Read[position](w, e)
	return ecs.Vec3{X: at.X, Y: at.Y}.Len()
}

func TestScatteredEntitiesKeepTheRatesOfTheirRings(t *testing.T) {
	m, p, entities := scatter(t, "", 5, restless{})
	counts := updates(m, p, 4*time.Second)
	for _, e := range entities {
		switch d := distance(m.World(), e); {
		case d < 20:
			assert.InDelta(t, 80, counts[e], 1)
		case d < 60:
			assert.InDelta(t, 20, counts[e], 1)
		default:
			assert.Zero(t, counts[e])
		}
	}
}

func TestScatteredEntitiesEnterAndLeaveWithoutWaitingForTheirTurn(t *testing.T) {
	m, p, entities := scatter(t, "", 1, restless{})
	for i, e := range entities[:100] {
		for _, x := range []float32{300, 50, 10, 300} {
			*ecs.Get[position](m.World(), e) = position{X: x}
			for snapshots := p.Stats().Snapshots; p.Stats().Snapshots < snapshots+2; {
				m.Step()
			}
			at, seen := ecs.Read[position](p.View().Latest(), e)
			require.Equal(t, x < 60, seen, "entity %d at %g m", i, x)
			require.True(t, !seen || at.X == x, "entity %d is at %g m, not %g", i, x, at.X)
		}
	}
}

func TestAChangeBetweenTheTurnsOfAScatteredEntityArrives(t *testing.T) {
	for _, farHz := range []float64{5, 1} {
		m, p, entities := scatter(t, "rtt=80ms,loss=5%", farHz)
		w := m.World()
		for range 5 {
			for range 200 {
				for range 20 {
					ecs.Get[position](w, entities[w.Rand().IntN(len(entities))]).Tick++
				}
				m.Step()
			}
			m.Run(4 * time.Second)
			for _, e := range entities {
				if distance(w, e) < 60 {
					require.Equal(t, ecs.Get[position](w, e), ecs.Get[position](p.View().Latest(), e))
				}
			}
		}
		assert.Zero(t, p.Stats().Desyncs)
		assert.Less(t, m.Session().Stats().Entities.Full, uint64(50), "each is sent in full once, unless that is lost")
	}
}
