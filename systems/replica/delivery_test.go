package replica_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/replica"
)

func TestAnIdleWriteGoesAtOnceAndLaterOnesCoalesce(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{Hz: 1}))
	r, p := systems.NewReplica(w, "s", score{}), join(m)
	log := watch(p, "s")
	r.Write(w).Red = 1
	m.Run(frame + m.Period)
	require.Equal(t, []string{"found {0 0}", "{1 0}"}, *log)
	for range 40 {
		r.Write(w).Blue++
		m.Step()
	}
	require.Len(t, *log, 2)
	m.Run(settle)
	assert.Equal(t, []string{"{1 40}"}, (*log)[2:])
}

// cost returns the bytes that a write adds to a player's datagrams, by playing a match with it and without.
func cost[T any](t *testing.T, before int, delivery systems.Delivery[T], write func(*T)) int {
	play := func(write bool, change func(*T)) int {
		m, w := start(t, "", systems.Replicated(delivery), systems.Replicated(systems.Delivery[struct{}]{
			Poll: systems.Manual, Interest: func(*ecs.World, *ecs.Seat, string, *struct{}) bool { return false },
		}))
		for i := range before {
			systems.NewReplica(w, strconv.Itoa(i), struct{}{})
		}
		r := systems.NewReplica(w, "s", *new(T))
		return traffic(join(m), func() {
			if write {
				change(r.Write(w))
			}
			m.Run(time.Second)
		})
	}
	return play(true, write) - play(false, nil)
}

func TestOneChangedFieldCostsAtMostNineBytes(t *testing.T) {
	type wide struct{ Fields [255]uint16 }
	for _, c := range []struct{ slot, field, most int }{{0, 0, 8}, {255, 125, 9}, {replica.MaxLive - 1, 5, 9}, {replica.MaxLive - 1, 254, 11}} {
		bytes := cost(t, c.slot, systems.Delivery[wide]{}, func(v *wide) { v.Fields[c.field] = math.MaxUint16 })
		t.Logf("slot %d, field %d: %d bytes", c.slot, c.field, bytes)
		assert.LessOrEqual(t, bytes, c.most)
		assert.Greater(t, bytes, 2)
	}
}

func TestAnUnchangedWriteCostsNoByte(t *testing.T) {
	assert.Zero(t, cost(t, 0, rule{}, func(s *score) { s.Red = 0 }))
}

func TestOthersGetNoByte(t *testing.T) {
	never := rule{Interest: func(*ecs.World, *ecs.Seat, string, *score) bool { return false }}
	assert.Zero(t, cost(t, 0, never, func(s *score) { s.Red = 9 }))
}

func TestALostChangeArrivesWithoutAnotherWrite(t *testing.T) {
	m, w := start(t, "rtt=60ms", systems.Replicated(rule{}))
	r, p := systems.NewReplica(w, "s", score{}), join(m)
	p.Tap = func([]byte) bool { return false }
	r.Write(w).Red = 7
	m.Run(settle)
	require.Zero(t, valueOf[score](p, "s"))
	p.Tap = nil
	m.Run(settle)
	assert.Equal(t, score{Red: 7}, valueOf[score](p, "s"))
}

func TestViewersInOneStateShareAnEncoding(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{}))
	for range 8 {
		join(m)
	}
	r := systems.NewReplica(w, "s", score{})
	m.Run(settle)
	r.Write(w).Red++
	m.Run(settle)
	assert.EqualValues(t, 2, replica.Of(w).Encodings())
	for _, p := range m.Players() {
		assert.Equal(t, score{Red: 1}, valueOf[score](p, "s"))
	}
}

func TestPriorityOrdersAShortBudget(t *testing.T) {
	type alarm struct{ On bool }
	m, w := start(t, "", systems.Replicated(rule{}), systems.Replicated(systems.Delivery[alarm]{Priority: 1}), systems.Budget(4000))
	p := join(m)
	for i := range 1000 {
		systems.NewReplica(w, strconv.Itoa(i), score{1, 1})
	}
	systems.NewReplica(w, "alarm", alarm{})
	m.Run(3 * frame)
	assert.True(t, has(p, "alarm"))
	assert.Less(t, len(p.Replicas()), 100)
	m.RunUntil(time.Minute, func() bool { return len(p.Replicas()) == 1001 })
}

func TestASlowLinkBanksDeltasButNotSnapshotsOrRemovals(t *testing.T) {
	m, w := start(t, "", systems.Replicated(rule{Hz: 2}))
	good, poor := join(m), join(m)
	poor.SetLink("rtt=300ms")
	m.Run(15 * time.Second)
	toGood, toPoor, r := watch(good, "s"), watch(poor, "s"), systems.NewReplica(w, "s", score{})
	m.Run(5 * frame)
	require.True(t, has(poor, "s"))
	r.Write(w).Blue = 5
	for range 600 {
		r.Write(w).Red++
		m.Step()
	}
	m.Run(3 * time.Second)
	assert.InDelta(t, 22, len(*toGood), 1)
	assert.InDelta(t, 7, len(*toPoor), 1)
	assert.Equal(t, score{600, 5}, valueOf[score](poor, "s"))
	r.Destroy(w)
	m.Run(5 * frame)
	assert.False(t, has(poor, "s"))
}
