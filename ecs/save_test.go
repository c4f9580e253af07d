package ecs_test

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

var churnGame = baseGame.With(ecs.Server(churn))

func playedWorld(t *testing.T, seed uint64, ticks int) *ecs.World {
	w := ecs.NewWorld(churnGame, ecs.Settings{Seed: seed, Seats: 8})
	gone, seat := join(t, w, "gone"), join(t, w, "ann")
	w.Leave(gone)
	seat.Team = 2
	seat.Control(w.Spawn(Pos{1.5, -2.25, 1e-7}, Brain{true, 7, [3]int16{-1, 0, 300}}))
	seat.Follow(w.Spawn(Pos{}, Frozen{}))
	for range ticks {
		w.Step()
	}
	return w
}

func TestARestoredWorldContinuesBitForBit(t *testing.T) {
	for seed := range uint64(5) {
		original := playedWorld(t, seed, 150)
		restored, err := ecs.Restore(churnGame, original.Save([]byte("prefix"))[len("prefix"):])
		require.NoError(t, err)
		assert.Equal(t, original.Settings(), restored.Settings())
		for range 100 {
			require.Equal(t, entitiesOf(original), entitiesOf(restored))
			require.Equal(t, original.Save(nil), restored.Save(nil))
			original.Step()
			restored.Step()
		}
	}
}

func TestSavesKeepRawBitsAndDropPadding(t *testing.T) {
	const signallingNaN = 0x7fa00001
	clean, dirty := newWorld(), newWorld()
	e := clean.Spawn(Pos{X: math.Float32frombits(signallingNaN)}, Brain{})
	wire.Bytes(ecs.Get[Brain](dirty, dirty.Spawn(*ecs.Get[Pos](clean, e), Brain{})))[1] = 0xff
	assert.Equal(t, clean.Save(nil), dirty.Save(nil))
	restored, err := ecs.Restore(baseGame, clean.Save(nil))
	require.NoError(t, err)
	assert.EqualValues(t, signallingNaN, math.Float32bits(ecs.Get[Pos](restored, e).X))
}

func TestRestoreMatchesByName(t *testing.T) {
	w := newWorld()
	a, b := w.Spawn(Pos{1, 2, 3}, Vel{}), w.Spawn(Pos{4, 5, 6}, Health{7})
	ecs.ResourceOf[Round](w).Clock = 9
	save := w.Save(nil)

	type Pos struct{ W, Z, X float32 }
	type Round struct{ Limit, Clock float64 }
	later, err := ecs.Restore(ecs.Define("base", ecs.Component[Keys](), ecs.Component[Pos](), ecs.Resource(Round{Limit: 60})), save)
	require.NoError(t, err)
	assert.Equal(t, &Pos{Z: 3, X: 1}, ecs.Get[Pos](later, a))
	assert.Equal(t, &Pos{Z: 6, X: 4}, ecs.Get[Pos](later, b))
	assert.Equal(t, &Round{60, 9}, ecs.ResourceOf[Round](later))

	type Health struct{ HP int32 }
	_, err = ecs.Restore(ecs.Define("base", ecs.Component[Health]()), save)
	require.ErrorContains(t, err, `field Health.HP was saved as "uint8" and is now int32`)
	_, err = ecs.Restore(ecs.Define("other"), save)
	require.ErrorContains(t, err, `of game "base", not "other"`)
}

func TestDamagedSavesAreRefused(t *testing.T) {
	save := playedWorld(t, 1, 2).Save(nil)
	for i := range save {
		_, err := ecs.Restore(churnGame, save[:i])
		require.Error(t, err, "cut at %d", i)
		save[i] ^= 0x10
		_, err = ecs.Restore(churnGame, save)
		require.Error(t, err, "flipped at %d", i)
		save[i] ^= 0x10
	}
	_, err := ecs.Restore(churnGame, save[:100])
	require.ErrorContains(t, err, "truncated or corrupt")
	save[len("TWSV")] = 99
	_, err = ecs.Restore(churnGame, save)
	require.ErrorContains(t, err, "version 99")
}

// Every release must open this fixture, so it is never rewritten.
func TestAVersion1SaveOpens(t *testing.T) {
	save, err := os.ReadFile("testdata/version1.save")
	require.NoError(t, err)
	w, err := ecs.Restore(baseGame, save)
	require.NoError(t, err)
	seat := w.Seat(2)
	require.NotNil(t, seat)
	assert.Equal(t, ecs.Settings{Seed: 1, Seats: 8}, w.Settings())
	assert.EqualValues(t, 42, w.Tick())
	assert.Equal(t, "ann", seat.Player())
	assert.Equal(t, ecs.Team(2), seat.Team)
	assert.Equal(t, &Pos{1.5, -2.25, 1e-7}, ecs.Get[Pos](w, seat.Controls()))
	assert.Equal(t, &Brain{true, 7, [3]int16{-1, 0, 300}}, ecs.Get[Brain](w, seat.Controls()))
	assert.True(t, ecs.Has[Frozen](w, seat.Viewpoint()))
	assert.Equal(t, &Round{1, 0.5}, ecs.ResourceOf[Round](w))
	assert.Equal(t, 2, ecs.Count(w))
	assert.Equal(t, wire.NewEntity(192, 2), w.Spawn(Vel{}), "the index of a despawned Vel is next")
	assert.Equal(t, newWorld().Rand().Uint64(), w.Rand().Uint64())
}
