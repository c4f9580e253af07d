package replication_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type counter struct{ Value uint32 }

// settle is long enough for a change to show on a perfect link.
const settle = 400 * time.Millisecond

// start returns a match of counters, with one player who has joined it.
func start(t *testing.T, options ...ecs.Option) (*sessiontest.Match, *sessiontest.Player) {
	m := sessiontest.New(t, ecs.Define("counters", ecs.Component[counter](), ecs.Options(options...)), sessiontest.Config{})
	p := m.Join(client.Bot{})
	m.RunUntil(time.Second, p.Joined)
	t.Cleanup(func() {
		assert.NoError(t, p.Err())
		assert.Zero(t, p.Stats().Desyncs)
	})
	return m, p
}

// counting makes every counter hold the tick.
func counting() ecs.Option {
	return ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, c *counter) { c.Value = uint32(w.Tick()) })
	})
}

// shown returns the counters in a player's view.
func shown(p *sessiontest.Player) map[ecs.Entity]uint32 { return counters(p.View().Latest()) }

func counters(w *ecs.World) map[ecs.Entity]uint32 {
	values := map[ecs.Entity]uint32{}
	ecs.Each(w, func(e ecs.Entity, c *counter) { values[e] = c.Value })
	return values
}

// intercept runs the match for a span, and returns the datagrams that it kept from a player.
func intercept(m *sessiontest.Match, p *sessiontest.Player, span time.Duration) (datagrams [][]byte) {
	m.Step()
	p.Tap = func(datagram []byte) bool {
		datagrams = append(datagrams, bytes.Clone(datagram))
		return false
	}
	m.Run(span)
	p.Tap = nil
	return datagrams
}

func deliver(m *sessiontest.Match, p *sessiontest.Player, datagrams ...[]byte) {
	for _, datagram := range datagrams {
		p.Receive(m.Now(), datagram)
	}
}

// toFrame steps until a snapshot has just been handed to the link, two ticks before the next.
func toFrame(m *sessiontest.Match) {
	for m.Step(); m.World().Tick()%3 != 1; {
		m.Step()
	}
}
