package replication_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestAnEntityOfZerosAppears(t *testing.T) {
	type marker struct{}
	m, p := start(t, ecs.Component[marker]())
	zero, empty := m.World().Spawn(counter{}), m.World().Spawn(marker{})
	m.Run(settle)
	assert.Equal(t, map[ecs.Entity]uint32{zero: 0}, shown(p))
	assert.True(t, ecs.Has[marker](p.View().Latest(), empty))
}

func TestAnEntityThatLivesBetweenSnapshotsIsNeverSeen(t *testing.T) {
	m, p := start(t)
	toFrame(m)
	e := m.World().Spawn(counter{1})
	m.Step()
	m.World().Despawn(e)
	m.Run(settle)
	assert.Empty(t, shown(p))
	assert.Zero(t, m.Session().Stats().Entities.Bits)
}

// reuse despawns an entity, and spawns until its index has a new holder.
func reuse(t *testing.T, w *ecs.World, old ecs.Entity, value uint32) ecs.Entity {
	w.Despawn(old)
	for range 10_000 {
		e := w.Spawn(counter{value})
		if e.Index() == old.Index() {
			return e
		}
		w.Despawn(e)
	}
	t.Fatal("the index is never reused")
	return 0
}

func TestLatePacketsOfAnIndexsOldHolderLeaveTheNewOneAlone(t *testing.T) {
	for name, change := range map[string]func(*ecs.World, ecs.Entity){
		"delta":   func(w *ecs.World, e ecs.Entity) { ecs.Add(w, e, counter{2}) },
		"full":    func(w *ecs.World, e ecs.Entity) { ecs.Add(w, e, health{2}) },
		"removal": func(w *ecs.World, e ecs.Entity) { ecs.Remove[counter](w, e) },
	} {
		t.Run(name, func(t *testing.T) {
			m, p := start(t, ecs.Component[health]())
			old := m.World().Spawn(counter{1})
			m.Run(settle)
			toFrame(m)
			change(m.World(), old)
			late := intercept(m, p, 150*time.Millisecond)
			next := reuse(t, m.World(), old, 7)
			m.Run(settle)
			deliver(m, p, late...)
			for range 60 {
				require.Equal(t, map[ecs.Entity]uint32{next: 7}, shown(p))
				m.Step()
			}
		})
	}
}

func TestALostRemovalIsRetriedAndARepeatIsHarmless(t *testing.T) {
	m, p := start(t)
	doomed, spared := m.World().Spawn(counter{1}), m.World().Spawn(counter{2})
	m.Run(settle)
	toFrame(m)
	m.World().Despawn(doomed)
	lost := intercept(m, p, 500*time.Millisecond)
	require.Contains(t, shown(p), doomed)
	m.Run(settle)
	assert.Equal(t, map[ecs.Entity]uint32{spared: 2}, shown(p))
	deliver(m, p, lost...)
	m.Run(settle)
	assert.Equal(t, map[ecs.Entity]uint32{spared: 2}, shown(p))
}

func TestASpawnThatArrivesAfterItsRemovalLeavesNoGhost(t *testing.T) {
	for _, delay := range []time.Duration{200 * time.Millisecond, 1900 * time.Millisecond, 2500 * time.Millisecond} {
		m, p := start(t)
		toFrame(m)
		e := m.World().Spawn(counter{1})
		late := intercept(m, p, 100*time.Millisecond)
		m.World().Despawn(e)
		m.Run(delay)
		require.Empty(t, shown(p))
		deliver(m, p, late...)
		m.Run(settle)
		assert.Empty(t, shown(p), "after %v", delay)
	}
}
