package systems_test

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
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/stream"
)

func TestNoSecondExceedsTheBudget(t *testing.T) {
	type cargo struct{ Crates [150]uint32 }
	for _, budget := range []int{3000, 8000, 20_000, 200_000} {
		for _, link := range []string{"", "rtt=150ms,jitter=40ms,loss=20%"} {
			t.Run(fmt.Sprint(budget, " ", link), func(t *testing.T) {
				options := []ecs.Option{ecs.Component[cargo]()}
				if budget != 20_000 { // the default
					options = append(options, systems.Budget(budget))
				}
				m := sessiontest.New(t, field(options...), sessiontest.Config{Link: link})
				for i := range 1200 {
					if e := m.World().Spawn(position{}, restless{}); i%20 == 0 {
						ecs.Add(m.World(), e, cargo{})
					}
				}
				p := m.Join(client.Bot{})
				var times []time.Duration
				var sizes []int
				var inWindow, peak int
				p.Tap = func(datagram []byte) bool {
					require.LessOrEqual(t, len(datagram), 1150)
					times, sizes = append(times, m.Now()), append(sizes, len(datagram)+stream.IPHeader)
					for inWindow += sizes[len(sizes)-1]; times[0] < m.Now()-time.Second; times, sizes = times[1:], sizes[1:] {
						inWindow -= sizes[0]
					}
					peak = max(peak, inWindow)
					return true
				}
				m.Run(4 * time.Second)
				assert.LessOrEqual(t, peak, budget)
				assert.Greater(t, peak, budget/2, "the budget is used")
				assert.Zero(t, p.Stats().Desyncs)
			})
		}
	}
}

type importance struct{ Weight float32 }

func weighted() ecs.Option {
	return ecs.Options(
		ecs.Component[importance](ecs.ServerOnly), systems.Weight(func(i importance) float32 { return i.Weight }),
		systems.Interest[position](systems.Ring{Radius: 40, Hz: 20}, systems.Ring{Radius: 400, Hz: 20}), systems.Budget(8000),
	)
}

func TestAShortBudgetFavoursTheNearAndTheHeavy(t *testing.T) {
	m, p := start(t, weighted())
	ecs.Add(m.World(), p.Seat().Controls(), restless{})
	classes := [...]struct{ x, weight float32 }{{0, 1}, {0, 2}, {40, 1}, {120, 1}}
	classOf := map[ecs.Entity]int{}
	for i := range 240 {
		c := classes[i%len(classes)]
		classOf[m.World().Spawn(position{X: c.x}, restless{}, importance{c.weight})] = i % len(classes)
	}
	m.Run(3 * time.Second)
	counts := updates(m, p, 15*time.Second)
	var totals [len(classes)]float64
	for e, class := range classOf {
		totals[class] += float64(counts[e])
	}
	assert.InEpsilon(t, 2, totals[1]/totals[0], 0.25, "twice the weight")
	assert.InEpsilon(t, 0.5, totals[2]/totals[0], 0.25, "at the inner ring's edge")
	assert.Less(t, totals[3], totals[2]/2)
	assert.InDelta(t, 300, counts[p.Seat().Controls()], 1, "the player's own entity never waits")
}

func TestNothingStarves(t *testing.T) {
	m, p := start(t, weighted())
	for range 60 {
		m.World().Spawn(position{}, restless{}, importance{4})
	}
	var humble []ecs.Entity
	for _, weight := range []float32{0, -1, float32(math.NaN()), 0.1} {
		humble = append(humble, m.World().Spawn(position{X: 60}, restless{}, importance{weight}))
	}
	humble = append(humble, m.World().Spawn(position{X: 399}, restless{}))
	counts := updates(m, p, 3*time.Minute)
	for i, e := range humble {
		assert.Positive(t, counts[e], "entity %d", i)
	}
	assert.Zero(t, p.Stats().Desyncs)
}
