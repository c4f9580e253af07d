package events_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// exchange sends numbered events both ways, and checks that each arrives once and in order.
func exchange(t *testing.T, link string, firstTick uint64, ticks, every, largest int) {
	var sentUp, sentDown, up []blob
	m := start(t, link, ecs.Event[blob](), collect(&up, 1000), ecs.TickRates(ecs.Rates{Replicate: 60, Input: 60}), systems.Budget(200_000))
	m.World().Raw().SetTick(firstTick)
	p := join(m)
	down, random := heard[blob](p), rand.New(rand.NewPCG(firstTick, 1))
	for tick := range ticks {
		if m.Step(); tick%every != 0 {
			continue
		}
		event := noise(uint32(tick), 1+random.IntN(1+random.IntN(largest)))
		ecs.Emit(m.World(), event)
		sentDown = append(sentDown, event)
		if err := client.Send(p.Client, event); err == nil {
			sentUp = append(sentUp, event)
		} else {
			require.ErrorIs(t, err, events.ErrBacklog)
		}
	}
	m.RunUntil(5*time.Minute, func() bool { return len(up) >= len(sentUp) && len(*down) >= len(sentDown) })
	m.Run(time.Second)
	require.NoError(t, p.Err())
	require.True(t, reflect.DeepEqual(sentDown, *down) && reflect.DeepEqual(sentUp, up), "events differ on %s", link)
	require.Zero(t, p.Stats().Desyncs)
}

func TestReliableEventsArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		link := fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,dup=%d%%,reorder=%d%%", 40+r.IntN(200), r.IntN(20), r.IntN(30), r.IntN(30), r.IntN(30))
		// About 350 KB each way, so past the channel's offsets too.
		t.Run(link, func(t *testing.T) { exchange(t, link, 1<<(15+seed*2)-300, 1400, 4, 4000) })
	}
}

func TestReliableEventsOutlastPacketNumbersAndFrames(t *testing.T) {
	exchange(t, "rtt=60ms,loss=5%,dup=5%,reorder=5%", 0, 1<<16+2000, 7, 200)
}

func TestTheLargestEventsArePacedWhileEntitiesGoOn(t *testing.T) {
	const budget = 20_000
	var up []blob
	m := start(t, "rtt=60ms,loss=2%", ecs.Event[blob](), collect(&up, 1))
	w, p := m.World(), join(m)
	down, mover, second := heard[blob](p), w.Spawn(place{}), 0
	p.Tap = func(datagram []byte) bool { second += len(datagram) + stream.IPHeader; return true }
	ecs.Emit(w, noise(1, 256<<10))
	require.NoError(t, client.Send(p.Client, noise(2, 4<<10)))
	for tick := 1; len(*down) == 0; tick++ {
		require.Less(t, tick, 25*60)
		ecs.Get[place](w, mover).X = float32(tick)
		if m.Step(); tick%60 == 0 {
			require.LessOrEqual(t, second, budget)
			require.InDelta(t, tick, ecs.Get[place](p.View().Latest(), mover).X, 15)
			second = 0
		}
	}
	assert.Equal(t, []blob{noise(1, 256<<10)}, *down)
	assert.Equal(t, []blob{noise(2, 4<<10)}, up)
	assert.ErrorContains(t, client.Send(p.Client, noise(3, 4<<10+20)), "the limit is 4096")
	assert.Panics(t, func() { ecs.Emit(w, noise(3, 256<<10+20)) })
}

func TestAClientThatFallsBehindIsToldSo(t *testing.T) {
	m := start(t, "", ecs.Event[blob](), systems.EventLimits(4000, 0))
	slow, other := join(m), join(m)
	got := heard[blob](slow)
	for n := uint32(0); slow.Err() == nil; n++ {
		require.Less(t, n, uint32(600))
		ecs.Emit(m.World(), noise(n, 1000), ecs.Only(slow.Seat()))
		m.Step()
	}
	assert.ErrorIs(t, slow.Err(), transport.TooSlow)
	assert.NoError(t, other.Err())
	require.NotEmpty(t, *got)
	assert.EqualValues(t, len(*got)-1, (*got)[len(*got)-1].N, "none was skipped")
}
