package ecs_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

func TestAnyEntityIDIsSafe(t *testing.T) {
	w := newWorld()
	ended := w.Spawn(Pos{})
	w.Despawn(ended)
	alive := w.Spawn(Pos{})
	require.Equal(t, ended.Index(), alive.Index())
	space, before := ecs.SpaceOf[Pos](w), w.Save(nil)
	for _, e := range []ecs.Entity{
		0, ended, wire.NewEntity(0, 3), wire.NewEntity(1, 0), wire.NewEntity(63, 1), wire.NewEntity(64, 1),
		wire.NewEntity(wire.MaxEntities, 1), wire.NewEntity(1<<31, 1), math.MaxUint64,
	} {
		_, read := ecs.Read[Pos](w, e)
		_, placed := space.Position(e)
		assert.False(t, w.Alive(e) || ecs.Has[Pos](w, e) || read || placed, e)
		assert.Nil(t, ecs.Get[Pos](w, e))
		assert.Nil(t, ecs.GetterOf[Pos](w).Get(e))
		assert.Nil(t, w.Raw().Bytes(e, 2))
		assert.Nil(t, w.SeatOf(e))
		ecs.Add(w, e, Vel{})
		ecs.Remove[Pos](w, e)
		w.Despawn(e)
	}
	for _, e := range []ecs.Entity{0, wire.NewEntity(wire.MaxEntities, 1), math.MaxUint64} {
		w.Raw().Put(e, nil)
	}
	assert.Zero(t, w.Raw().At(-1))
	assert.Equal(t, before, w.Save(nil))
}

func TestPutReplacesTheHolderOfAnIndex(t *testing.T) {
	w := newWorld()
	pos, err := w.Game().Lookup(reflect.TypeFor[Pos]())
	require.NoError(t, err)
	old, next := wire.NewEntity(1000, 7), wire.NewEntity(1000, 9)
	w.Raw().Put(old, []ecs.ComponentID{pos.ID})
	copy(w.Raw().Bytes(old, pos.ID), wire.Bytes(&Pos{X: 5}))
	assert.Equal(t, &Pos{X: 5}, ecs.Get[Pos](w, old))
	w.Raw().Put(next, []ecs.ComponentID{pos.ID})
	assert.Equal(t, []ecs.Entity{next}, entitiesOf(w))
	assert.Equal(t, &Pos{}, ecs.Get[Pos](w, next))
}

func TestSpawnAvoidsAPageThatPutFilled(t *testing.T) {
	w := newWorld()
	w.Spawn()
	for index := range uint32(2 * wire.PageSize) {
		w.Raw().Put(wire.NewEntity(index, 5), nil)
	}
	assert.EqualValues(t, 2*wire.PageSize, w.Spawn().Index())
}

func TestTheLastPagesServeAnyKindOfEntity(t *testing.T) {
	w := newWorld()
	w.Spawn(Pos{})
	w.Raw().Put(wire.NewEntity(wire.MaxEntities-1, 1), nil)
	for range wire.PageSize - 1 {
		require.True(t, w.Alive(w.Spawn(Vel{})))
	}
	assert.Contains(t, panicOf(func() { w.Spawn(Vel{}) }), "at most 4194240 entities")
}
