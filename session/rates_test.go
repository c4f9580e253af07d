package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestRatesAreTheGamesChoice(t *testing.T) {
	for chosen, want := range map[ecs.Rates]ecs.Rates{
		{}:                                       {Simulate: 60, Replicate: 20, Input: 30},
		{Simulate: 30, Replicate: 10, Input: 15}: {Simulate: 30, Replicate: 10, Input: 15},
		{Simulate: 128, Replicate: 64, Input: 16}: {Simulate: 128, Replicate: 64, Input: 16},
		{Simulate: 10, Replicate: 10, Input: 10}:  {Simulate: 10, Replicate: 10, Input: 10},
	} {
		t.Run(fmt.Sprint(want), func(t *testing.T) {
			m := sessiontest.New(t, walk(ecs.TickRates(chosen)), sessiontest.Config{Link: "rtt=50ms"})
			p := m.Join(hiker)
			m.Run(8 * time.Second)
			server, snapshots, packets := m.Session().Stats(), p.Stats().Snapshots, 0
			p.TapUp = func([]byte) bool { packets++; return true }
			m.Run(5 * time.Second)
			assert.EqualValues(t, 5*want.Simulate, m.Session().Stats().Ticks-server.Ticks)
			assert.EqualValues(t, 5*want.Simulate, m.Session().Stats().Inputs.Applied-server.Inputs.Applied)
			assert.InDelta(t, 5*want.Replicate, p.Stats().Snapshots-snapshots, 1)
			assert.InDelta(t, 5*want.Input, packets, 2)
			assertPlaying(t, m.World(), p.Client)
		})
	}
}
