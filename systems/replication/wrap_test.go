package replication_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/wire"
)

func TestIdleAndDriftingEntitiesOutlastTheCounters(t *testing.T) {
	type gauge struct {
		Level float64 `net:"max=1000,step=1/8"`
	}
	const drift = 0.0123
	m, p := start(t, ecs.Component[gauge](), ecs.TickRates(ecs.Rates{Replicate: 60}))
	w := m.World()
	drifter := w.Spawn(gauge{})
	for range wire.PageSize { // so that the sleepers' page is idle too
		w.Spawn(counter{})
	}
	half, whole := w.Spawn(counter{}), w.Spawn(counter{})
	for _, wake := range []struct {
		sleeper ecs.Entity
		tick    uint64
	}{{half, 1<<15 + 100}, {whole, 1<<16 + 100}} {
		for w.Tick() < wake.tick {
			ecs.Get[gauge](w, drifter).Level += drift
			m.Step()
		}
		ecs.Add(w, wake.sleeper, counter{9})
		m.Run(settle)
		assert.Equal(t, counters(w), shown(p))
		assert.InDelta(t, ecs.Get[gauge](w, drifter).Level, ecs.Get[gauge](p.View().Latest(), drifter).Level, 1.0/16)
	}
}

func TestPlayersJoinAndPlayAcrossEveryWrap(t *testing.T) {
	for _, wrap := range []uint64{1 << 15, 1 << 16, 3 << 15, 3 << 16, 1 << 31, 1 << 32, 3 << 32} {
		t.Run(fmt.Sprint("tick ", wrap), func(t *testing.T) {
			game := ecs.Define("old", ecs.Component[counter](), counting())
			m := sessiontest.New(t, game, sessiontest.Config{Link: "rtt=80ms,jitter=10ms,loss=5%,reorder=5%"})
			m.World().Raw().SetTick(wrap - 180)
			e := m.World().Spawn(counter{})
			for range 2 {
				m.Join(client.Bot{})
				m.Run(4 * time.Second)
			}
			for _, p := range m.Players() {
				assert.Less(t, uint32(m.World().Tick())-shown(p)[e], uint32(30))
				assert.InDelta(t, m.World().Tick(), p.Applied(), 20)
				assert.Zero(t, p.Stats().Desyncs)
			}
		})
	}
}
