package systems_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestEachRingHasItsRate(t *testing.T) {
	for name, c := range map[string]struct {
		rings []systems.Ring
		hzAt  map[float32]int
	}{
		"default": {nil, map[float32]int{1: 20, 39: 20, 41: 5, 199: 5, 201: 0}},
		"four": {
			[]systems.Ring{{Radius: 10, Hz: 60}, {Radius: 20, Hz: 10}, {Radius: 30, Hz: 4}, {Radius: 40, Hz: 1}},
			map[float32]int{5: 20, 15: 10, 25: 4, 35: 1, 45: 0},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, p := start(t, systems.Interest[position](c.rings...))
			places := map[ecs.Entity]float32{}
			for _, x := range slices.Sorted(maps.Keys(c.hzAt)) {
				for range 20 {
					places[m.World().Spawn(position{X: x}, restless{})] = x
				}
			}
			m.Run(2 * time.Second)
			counts := updates(m, p, 4*time.Second)
			for e, x := range places {
				require.InDelta(t, 4*c.hzAt[x], counts[e], 1, "at %g m", x)
				require.Equal(t, c.hzAt[x] > 0, sees(p, e), "at %g m", x)
			}
		})
	}
}

func TestAnEntityLeavesARingFurtherOutThanItEnters(t *testing.T) {
	m, p := start(t, systems.Interest[position]())
	e := m.World().Spawn(position{X: 500}, restless{})
	for _, leg := range []struct {
		x  float32
		hz int
	}{{210, 0}, {199, 5}, {219, 5}, {43, 5}, {39, 20}, {43, 20}, {45, 5}, {221, 0}, {201, 0}} {
		moveTo(m, e, leg.x)
		m.Run(settle)
		require.InDelta(t, 2*leg.hz, updates(m, p, 2*time.Second)[e], 1, "at %g m", leg.x)
		require.Equal(t, leg.hz > 0, sees(p, e), "at %g m", leg.x)
	}
}

func TestAnIndexsNextHolderInheritsNoHysteresis(t *testing.T) {
	m, p := start(t, systems.Interest[position]())
	old := m.World().Spawn(position{X: 199})
	m.Run(settle)
	m.World().Despawn(old)
	next := m.World().Spawn(position{X: 210})
	m.Run(settle)
	assert.False(t, sees(p, old))
	assert.False(t, sees(p, next))
}

func TestAKindHasItsOwnRings(t *testing.T) {
	type (
		pebble struct{}
		tower  struct{}
	)
	m, p := start(t, ecs.Component[pebble](), ecs.Component[tower](),
		systems.InterestOf[pebble](systems.Ring{Radius: 10, Hz: 20}),
		systems.InterestOf[tower](systems.Ring{Radius: 1000, Hz: 2}),
		systems.Interest[position](),
	)
	w := m.World()
	nearPebble, farPebble := w.Spawn(position{X: 9}, pebble{}), w.Spawn(position{X: 20}, pebble{})
	farTower, both := w.Spawn(position{X: 900}, tower{}, restless{}), w.Spawn(position{X: 20}, tower{}, pebble{})
	m.Run(settle)
	assert.True(t, sees(p, nearPebble))
	assert.False(t, sees(p, farPebble))
	assert.False(t, sees(p, both), "the first kind declared applies")
	assert.InDelta(t, 8, updates(m, p, 4*time.Second)[farTower], 1)

	ecs.Remove[pebble](w, farPebble)
	ecs.Remove[tower](w, farTower)
	m.Run(settle)
	assert.True(t, sees(p, farPebble))
	assert.False(t, sees(p, farTower))
}

func TestWithoutInterestEveryoneSeesEverything(t *testing.T) {
	m, p := start(t)
	e := m.World().Spawn(position{X: 1e9}, restless{})
	m.Run(settle)
	assert.InDelta(t, 20, updates(m, p, time.Second)[e], 1)
}
