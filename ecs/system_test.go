package ecs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

func TestSystemsRunInTheOrderDeclared(t *testing.T) {
	var calls []string
	note := func(name string) func(*ecs.World) {
		return func(w *ecs.World) { calls = append(calls, fmt.Sprint(name, w.Tick())) }
	}
	w := newWorld(ecs.Server(note("a")), ecs.Shared(note("b"), note("c")), ecs.OnStart(note("start")), ecs.Server(churn))
	w.Step()
	w.Step()
	assert.Equal(t, []string{"start0", "a1", "b1", "c1", "a2", "b2", "c2"}, calls)
	systems := w.Game().Systems()
	assert.Equal(t, "ecs_test.churn", systems[3].Name)
	assert.Equal(t, []bool{false, true}, []bool{systems[0].OnClient, systems[1].OnClient})
	assert.InDelta(t, 1.0/60, w.Dt(), 1e-9)
}

func TestEachWorldHasItsOwnResources(t *testing.T) {
	first, second := ecs.NewWorld(baseGame, ecs.Settings{}), ecs.NewWorld(baseGame, ecs.Settings{})
	ecs.ResourceOf[Round](first).Number++
	assert.Equal(t, Round{Number: 2}, *ecs.ResourceOf[Round](first))
	assert.Equal(t, Round{Number: 1}, *ecs.ResourceOf[Round](second))
}

func TestRandomnessFollowsTheSeed(t *testing.T) {
	draw := func(seed uint64) uint64 { return ecs.NewWorld(baseGame, ecs.Settings{Seed: seed}).Rand().Uint64() }
	first := draw(7)
	assert.Equal(t, first, draw(7))
	assert.NotEqual(t, first, draw(8))
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	w := newWorld(ecs.Server(func(w *ecs.World) {
		x := w.Rand().Float32()
		w.Despawn(w.Spawn(Pos{X: x}, Brain{Awake: true}))
		ecs.Each2(w, func(e ecs.Entity, p *Pos, v *Vel) {
			ecs.Add(w, e, Health{uint8(p.X)})
			ecs.Remove[Health](w, e)
			w.Despawn(e)
			w.Spawn(Pos{X: p.X + x}, *v)
		}, ecs.Without[Frozen]())
		for table := range ecs.Tables(w, ecs.With[Pos]()) {
			ecs.Column[Pos](table)[0].Y = float32(ecs.Count(w, ecs.With[Vel]()))
		}
	}))
	for range 100 {
		w.Spawn(Pos{}, Vel{})
	}
	w.Step()
	assert.Zero(t, testing.AllocsPerRun(20, w.Step))
}
