package replication_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestAJoinToAWorldFarLargerThanAPacketIsPaged(t *testing.T) {
	type cargo struct{ Crates [140]uint32 }
	m, _ := start(t, ecs.Component[cargo]())
	w := m.World()
	for i := range 5000 {
		// Large records among small ones often fail to fit what is left of a packet.
		if e := w.Spawn(counter{w.Rand().Uint32()}); i%100 == 0 {
			ecs.Add(w, e, cargo{Crates: [140]uint32{139: uint32(i)}})
		}
	}
	p := m.Join(client.Bot{})
	p.SetLink("rtt=60ms,loss=5%")
	p.Tap = func(datagram []byte) bool { return assert.LessOrEqual(t, len(datagram), 1150) }
	m.Run(time.Second)
	assert.Less(t, len(shown(p)), 5000)
	m.Run(7 * time.Second)
	assert.Equal(t, counters(w), shown(p))
	ecs.Each(w, func(e ecs.Entity, c *cargo) { require.Equal(t, c, ecs.Get[cargo](p.View().Latest(), e)) })
	assert.Zero(t, p.Stats().Desyncs)
}

func TestEachPacketOfASnapshotDecodesAlone(t *testing.T) {
	const count = 1000
	for _, kind := range []string{"full", "delta"} {
		arrived := map[ecs.Entity]bool{}
		for kept, packets := 0, 1; kept < packets; kept++ {
			m, p := start(t, systems.Budget(systems.Unlimited))
			w := m.World()
			toFrame(m)
			for range count {
				w.Spawn(counter{})
			}
			if kind == "delta" {
				m.Run(settle)
				toFrame(m)
			}
			ecs.Each(w, func(_ ecs.Entity, c *counter) { c.Value = w.Rand().Uint32() | 1 })
			snapshot := intercept(m, p, 50*time.Millisecond)
			packets = len(snapshot)
			require.Greater(t, packets, 2)
			deliver(m, p, snapshot[kept])
			p.Tap = func([]byte) bool { return false }
			m.Run(settle)
			truth := counters(w)
			for e, value := range shown(p) {
				if value != 0 {
					require.Equal(t, truth[e], value)
					arrived[e] = true
				}
			}
		}
		assert.Len(t, arrived, count, kind)
	}
}
