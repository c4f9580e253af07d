package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

func TestChangesInAQueryWaitForTheSystemToEnd(t *testing.T) {
	w := newWorld()
	parent := w.Spawn(Pos{})
	var child ecs.Entity
	w.Run(func(w *ecs.World) {
		assert.True(t, w.Alive(w.Spawn()), "no query has begun")
		ecs.Each(w, func(e ecs.Entity, _ *Pos) {
			child = w.Spawn(Pos{X: 1})
			w.Despawn(e)
			ecs.Each(w, func(ecs.Entity, *Pos) {})
		})
		assert.True(t, w.Alive(parent))
		assert.False(t, w.Alive(child))
		ecs.Add(w, child, Health{5})
	})
	assert.False(t, w.Alive(parent))
	assert.Equal(t, &Pos{X: 1}, ecs.Get[Pos](w, child))
	assert.Equal(t, &Health{5}, ecs.Get[Health](w, child), "a later change queues behind the spawn")
}

func TestWaitingChangesApplyInOrder(t *testing.T) {
	w := newWorld()
	a, b, c := w.Spawn(), w.Spawn(), w.Spawn()
	for range ecs.Tables(w) {
		ecs.Add(w, a, Health{1})
		ecs.Remove[Health](w, a)
		ecs.Remove[Health](w, b)
		ecs.Add(w, b, Health{1})
		w.Despawn(c)
		ecs.Add(w, c, Health{9})
		ecs.Add(w, b, Health{2})
		w.Despawn(w.Spawn(Health{3}))
		break
	}
	assert.Equal(t, []ecs.Entity{b}, entitiesOf(w, ecs.With[Health]()))
	assert.Equal(t, &Health{2}, ecs.Get[Health](w, b))
	assert.Equal(t, 2, ecs.Count(w))
}

func TestTheNextSystemSeesTheChanges(t *testing.T) {
	var counts []int
	w := newWorld(ecs.Server(
		func(w *ecs.World) { ecs.Each(w, func(_ ecs.Entity, p *Pos) { w.Spawn(*p) }) },
		func(w *ecs.World) { counts = append(counts, ecs.Count(w)) }))
	w.Spawn(Pos{})
	for range 3 {
		w.Step()
	}
	assert.Equal(t, []int{2, 4, 8}, counts)
}
