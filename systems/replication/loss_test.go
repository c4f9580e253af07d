package replication_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestAnOvertakenDeltaNeverMovesStateBackwards(t *testing.T) {
	for _, delay := range []time.Duration{100 * time.Millisecond, time.Second, 2500 * time.Millisecond} {
		m, p := start(t, counting())
		e := m.World().Spawn(counter{})
		m.Run(time.Second)
		late := intercept(m, p, 200*time.Millisecond)
		m.Run(delay)
		before := shown(p)[e]
		slices.Reverse(late)
		deliver(m, p, late...)
		for range 120 {
			require.GreaterOrEqual(t, shown(p)[e], before)
			before = shown(p)[e]
			m.Step()
		}
		assert.InDelta(t, m.World().Tick(), before, 15)
	}
}

func TestAnAckCoversOnlyWhatItsPacketHeld(t *testing.T) {
	m, p := start(t)
	once, busy := m.World().Spawn(counter{1}), m.World().Spawn(counter{})
	m.Run(settle)
	toFrame(m)
	ecs.Add(m.World(), once, counter{2})
	require.Len(t, intercept(m, p, 50*time.Millisecond), 1)
	for value := range uint32(30) {
		ecs.Add(m.World(), busy, counter{value})
		m.Step()
	}
	m.Run(settle)
	assert.Equal(t, map[ecs.Entity]uint32{once: 2, busy: 29}, shown(p))
}

func TestARoundTripLongerThanTheFrameRingConverges(t *testing.T) {
	m, p := start(t)
	p.SetLink("rtt=4s,loss=10%")
	var all []ecs.Entity
	for step := range 600 {
		if step%10 == 0 {
			all = append(all, m.World().Spawn(counter{}))
		}
		if e := all[m.World().Rand().IntN(len(all))]; step%25 == 0 {
			m.World().Despawn(e)
		} else {
			ecs.Add(m.World(), e, counter{uint32(step)})
		}
		m.Step()
	}
	m.Run(25 * time.Second)
	assert.Equal(t, counters(m.World()), shown(p))
}

func TestASecondWithoutAcksBringsFullState(t *testing.T) {
	m, p := start(t, counting())
	e := m.World().Spawn(counter{})
	m.Run(time.Second)
	fullDuring := func(span time.Duration) uint64 {
		before := m.Session().Stats().Entities.Full
		m.Run(span)
		return m.Session().Stats().Entities.Full - before
	}
	p.TapUp = func([]byte) bool { return false }
	assert.Zero(t, fullDuring(900*time.Millisecond))
	m.Run(200 * time.Millisecond)
	assert.EqualValues(t, 6, fullDuring(300*time.Millisecond))
	assert.InDelta(t, m.World().Tick(), shown(p)[e], 15)

	p.TapUp = nil
	m.Run(settle)
	assert.Zero(t, fullDuring(time.Second), "deltas resume")
}
