package ecs_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestQueriesVisitWhatMatches(t *testing.T) {
	w := newWorld()
	still, moving := w.Spawn(Pos{X: 1}), w.Spawn(Vel{X: 2}, Pos{X: 2})
	frozen := w.Spawn(Pos{X: 3}, Vel{X: 3}, Health{3}, Frozen{})
	w.Spawn(Vel{})
	w.Spawn()

	var visited []ecs.Entity
	take := func() (taken []ecs.Entity) { taken, visited = visited, nil; return taken }
	visit := func(e ecs.Entity, p *Pos) {
		assert.Same(t, ecs.Get[Pos](w, e), p)
		visited = append(visited, e)
	}
	ecs.Each(w, visit)
	assert.ElementsMatch(t, []ecs.Entity{still, moving, frozen}, take())
	ecs.Each(w, visit, ecs.With[Vel](), ecs.Without[Frozen]())
	assert.Equal(t, []ecs.Entity{moving}, take())
	ecs.Each(w, visit, ecs.Without[Pos]())
	assert.Empty(t, take())
	ecs.Each2(w, func(e ecs.Entity, p *Pos, v *Vel) { p.Y = v.X; visit(e, p) })
	assert.ElementsMatch(t, []ecs.Entity{moving, frozen}, take())
	ecs.Each3(w, func(e ecs.Entity, v *Vel, h *Health, p *Pos) { p.Z = v.X + float32(h.HP); visit(e, p) })
	ecs.Each4(w, func(e ecs.Entity, _ *Frozen, p *Pos, v *Vel, h *Health) { p.X += v.X * float32(h.HP); visit(e, p) })
	assert.Equal(t, []ecs.Entity{frozen, frozen}, take())
	assert.Equal(t, Pos{12, 3, 6}, *ecs.Get[Pos](w, frozen))
	assert.Equal(t, []int{5, 2}, []int{ecs.Count(w), ecs.Count(w, ecs.Without[Pos]())})
}

func TestColumnsAreAlignedAndPadded(t *testing.T) {
	w := newWorld()
	for i := range 300 {
		w.Spawn(Pos{X: float32(i)}, Health{})
		for table := range ecs.Tables(w) {
			positions, healths := ecs.Column[Pos](table), ecs.Column[Health](table)
			require.Len(t, positions, i+1)
			require.Zero(t, uintptr(unsafe.Pointer(&positions[0]))%64)
			require.Zero(t, uintptr(unsafe.Pointer(&healths[0]))%64)
			// Under the race detector, a slice past its allocation is fatal.
			padded := unsafe.Slice(&positions[0], (i+64)&^63)
			require.Equal(t, Pos{X: float32(i / 2)}, padded[i/2])
		}
	}
}
