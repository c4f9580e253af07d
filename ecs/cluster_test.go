package ecs_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

var clustered = baseGame.With(func(g *ecs.Game) error {
	position, err := g.Lookup(reflect.TypeFor[Pos]())
	if err != nil {
		return err
	}
	return g.Cluster(position, 50)
})

func scatter(w *ecs.World, count int, left float32) (entities []ecs.Entity) {
	for range count {
		entities = append(entities, w.Spawn(Pos{X: left + 500*w.Rand().Float32(), Y: 500 * w.Rand().Float32()}))
	}
	return entities
}

func TestNeighboursInACrowdSharePages(t *testing.T) {
	w := ecs.NewWorld(clustered, ecs.Settings{})
	scatter(w, 50_000, 0)
	pages := map[int]bool{}
	for e := range ecs.SpaceOf[Pos](w).Within(ecs.Vec3{X: 250, Y: 250}, 40) {
		page, _ := e.Page()
		pages[page] = true
	}
	assert.Less(t, len(pages), 100, "scattered ids would touch over 500")
}

func TestACrowdThatMovesOnReusesItsPages(t *testing.T) {
	w := ecs.NewWorld(clustered, ecs.Settings{})
	var highest uint32
	for round := range 20 {
		for _, e := range scatter(w, 20_000, 1000*float32(round)) {
			highest = max(highest, e.Index())
			w.Despawn(e)
		}
	}
	assert.Less(t, highest, uint32(80_000))
}

func TestARestoredCrowdDealsTheSameIDs(t *testing.T) {
	w := ecs.NewWorld(clustered, ecs.Settings{})
	for i, e := range scatter(w, 10_000, 0) {
		if i%3 == 0 || i > 5000 && i < 9000 {
			w.Despawn(e)
		}
	}
	restored, err := ecs.Restore(clustered, w.Save(nil))
	require.NoError(t, err)
	assert.Equal(t, scatter(w, 10_000, 250), scatter(restored, 10_000, 250))
}

func TestASpaceHoldsOnlyWhatPassesItsFilters(t *testing.T) {
	w := newWorld()
	still, moving := w.Spawn(Pos{X: 1}), w.Spawn(Pos{X: 2}, Vel{})
	assert.Equal(t, moving, ecs.SpaceOf[Pos](w, ecs.With[Vel]()).Nearest(ecs.Vec3{}, 5, nil))
	ecs.Add(w, still, Vel{})
	assert.Equal(t, still, ecs.SpaceOf[Pos](w, ecs.With[Vel]()).Nearest(ecs.Vec3{}, 5, nil))
	assert.Zero(t, ecs.SpaceOf[Pos](w, ecs.Without[Vel]()).Nearest(ecs.Vec3{}, 5, nil))
}
