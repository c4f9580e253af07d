package arena

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

// melee is a world whose bots play straight on it, with no network between.
type melee struct {
	*ecs.World
	bots []bot
}

func newMelee(tb testing.TB, players, scenery int) *melee {
	m := &melee{World: ecs.NewWorld(Game, ecs.Settings{Seed: 1, Seats: players})}
	random := rand.New(rand.NewPCG(1, 2))
	for range scenery {
		m.Spawn(Pos{X: 1024*m.Rand().Float32() - 512, Y: 1024*m.Rand().Float32() - 512})
	}
	for i := range players {
		_, err := m.Join(fmt.Sprint(i))
		require.NoError(tb, err)
		m.bots = append(m.bots, bot{random: random})
	}
	for range 20 * second {
		m.step()
	}
	return m
}

// step plays a tick, and returns the time that the game's systems took.
func (m *melee) step() time.Duration {
	for seat := range m.Seats() {
		me := seat.Controls()
		ecs.Add(m.World, me, m.bots[seat.ID()-1].play(me, func() *ecs.World { return m.World }))
	}
	start := time.Now()
	m.Step()
	return time.Since(start)
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	m := newMelee(t, 100, 0)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		for range second {
			m.step()
		}
	}))
}

func BenchmarkSystems(b *testing.B) {
	for _, size := range []struct{ players, scenery int }{{100, 0}, {100, 100_000}, {1000, 0}} {
		b.Run(fmt.Sprintf("players=%d/scenery=%d", size.players, size.scenery), func(b *testing.B) {
			m := newMelee(b, size.players, size.scenery)
			var spent time.Duration
			b.ReportAllocs()
			for b.Loop() {
				spent += m.step()
			}
			b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
		})
	}
}
