package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// depth returns how many inputs the server holds before a tick, on average, over a link whose round trip is 100 ms.
func depth(t *testing.T, path string) (mean float64) {
	const oneWay, ticks = 3, 1200
	m, p := start(t, path, stamper)
	var sent []uint64
	var newest uint64
	p.TapUp = func([]byte) bool { newest = p.View().Tick(); return true }
	m.Run(10 * time.Second)
	for i := range oneWay + ticks {
		m.StepClients()
		if sent = append(sent, newest); i >= oneWay {
			mean += float64(int64(sent[i-oneWay]-m.World().Tick())) / ticks
		}
		m.StepServer()
	}
	return mean
}

func TestTheBufferIsShallowOnACleanLinkAndDeepensOnABadOne(t *testing.T) {
	clean, jittery := depth(t, "rtt=100ms"), depth(t, "rtt=100ms,jitter=20ms")
	assert.InDelta(t, 1.5, clean, 0.51)
	assert.Greater(t, jittery, clean+0.5)
	assert.Greater(t, depth(t, "rtt=100ms,jitter=50ms"), jittery+0.5)
	assert.Greater(t, depth(t, "rtt=100ms,loss=2%"), clean+1.5)
}

func TestEarlyLateAndLostInputsAreCountedApart(t *testing.T) {
	type fates struct{ early, late, lost bool }
	for name, c := range map[string]struct {
		from    string
		disturb func(*sessiontest.Player)
		want    fates
	}{
		"nothing":        {"rtt=60ms", func(*sessiontest.Player) {}, fates{}},
		"a longer path":  {"rtt=60ms", func(p *sessiontest.Player) { p.SetLink("rtt=200ms") }, fates{late: true}},
		"a shorter path": {"rtt=1200ms", func(p *sessiontest.Player) { p.SetLink("rtt=2ms") }, fates{early: true}},
		"an outage":      {"rtt=60ms", func(p *sessiontest.Player) { p.TapUp = func([]byte) bool { return false } }, fates{lost: true}},
	} {
		t.Run(name, func(t *testing.T) {
			m, p := start(t, c.from, stamper)
			m.Run(10 * time.Second)
			before := m.Session().Stats().Inputs
			c.disturb(p)
			m.Run(time.Second)
			soon := m.Session().Stats().Inputs
			m.Run(2 * time.Second)
			lost := m.Session().Stats().Inputs.Lost > before.Lost
			// An input that is dropped as early is also missing when its tick comes.
			assert.Equal(t, c.want, fates{soon.Early > before.Early, soon.Late > before.Late, lost && !c.want.early})
		})
	}
}

func TestNoEntityMovesTwiceInATick(t *testing.T) {
	s := stage(t, walkers, "rtt=100ms,jitter=60ms,loss=10%,dup=30%", client.Bot{})
	s.hold(stick{X: 1})
	for tick := range 1200 {
		s.player.Paused = tick%200 > 185
		from := s.actual(s.me())
		s.Step()
		require.LessOrEqual(t, s.actual(s.me())-from, stride*1.01)
	}
	assert.Greater(t, s.actual(s.me()), 1000*stride)
}
