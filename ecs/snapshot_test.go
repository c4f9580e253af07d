package ecs_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestASnapshotThatIsUsedAgainMissesNoChange(t *testing.T) {
	var snapshot ecs.Snapshot
	for seed := range uint64(3) {
		w := playedWorld(t, seed, 40)
		for round := range 300 {
			// Churn reshapes nearly every table, so most rounds make one kind of change alone.
			all := entitiesOf(w)
			e := all[w.Rand().IntN(len(all))]
			w.Run([]func(*ecs.World){
				churn,
				func(*ecs.World) {},
				func(w *ecs.World) { ecs.Get[Pos](w, e).Z++ },
				func(w *ecs.World) { ecs.Add(w, e, Pos{Y: float32(round)}) },
				func(w *ecs.World) { ecs.Each(w, func(_ ecs.Entity, h *Health) { h.HP++ }) },
				func(w *ecs.World) { w.Despawn(e) },
				func(w *ecs.World) { ecs.Add(w, e, Frozen{}) },
			}[w.Rand().IntN(7)])
			if w.Rand().IntN(3) > 0 {
				w.Copy(&snapshot)
				require.Equal(t, w.Save(nil), snapshot.Save(nil))
			}
		}
	}
}

func TestASnapshotIsSavedWhileItsWorldRunsOn(t *testing.T) {
	w := playedWorld(t, 1, 50)
	var snapshot ecs.Snapshot
	w.Copy(&snapshot)
	want, got := w.Save(nil), make(chan []byte)
	go func() { got <- snapshot.Save(nil) }()
	w.Leave(w.Seat(2))
	for range 20 {
		w.Step()
	}
	assert.Equal(t, want, <-got)
}

type Lobby struct {
	Votes  map[string]int
	Queue  []ecs.SeatID
	Record float64
}

func newLobby() Lobby { return Lobby{Votes: map[string]int{}, Record: math.Inf(1)} }

func TestCopyAllocatesNothingOnceWarm(t *testing.T) {
	w := newWorld(ecs.Data(newLobby))
	join(t, w, "ann")
	ecs.DataOf[Lobby](w).Votes = map[string]int{"hall": 2, "docks": 1}
	e := w.Spawn(Pos{})
	var snapshot ecs.Snapshot
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		ecs.Get[Pos](w, e).X++
		w.Step()
		w.Copy(&snapshot)
	}))
}

func TestACheckpointHoldsNoFloatThatCannotHaveBeenMeant(t *testing.T) {
	type Timer struct{ Ends, Rate float32 }
	w := newWorld(ecs.Component[Timer](), ecs.Data(newLobby))
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	e := w.Spawn(Pos{X: nan, Y: inf, Z: math.MaxFloat32}, Timer{inf, nan})
	w.Spawn(Pos{X: nan})
	ecs.ResourceOf[Round](w).Clock, ecs.DataOf[Lobby](w).Record = math.NaN(), math.NaN()
	var snapshot ecs.Snapshot
	w.Copy(&snapshot)
	for range 2 {
		restored, err := ecs.Restore(w.Game(), snapshot.Save(nil))
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"Pos.X", "Pos.Y", "Timer.Rate", "Round.Clock", "Lobby.Record"}, snapshot.NonFinite())
		assert.Equal(t, &Pos{Z: math.MaxFloat32}, ecs.Get[Pos](restored, e))
		assert.Equal(t, &Timer{Ends: inf}, ecs.Get[Timer](restored, e))
		assert.Zero(t, ecs.ResourceOf[Round](restored).Clock+ecs.DataOf[Lobby](restored).Record)
	}
	snapshot.Verbatim = true
	assert.Equal(t, w.Save(nil), snapshot.Save(nil))
	assert.Empty(t, snapshot.NonFinite())
}

func TestDataIsEachWorldsOwnAndIsSaved(t *testing.T) {
	w := newWorld(ecs.Data(newLobby))
	lobby := ecs.DataOf[Lobby](w)
	lobby.Votes["hall"], lobby.Queue = 2, []ecs.SeatID{3, 1}
	assert.Empty(t, ecs.DataOf[Lobby](ecs.NewWorld(w.Game(), ecs.Settings{})).Votes)
	restored, err := ecs.Restore(w.Game(), w.Save(nil))
	require.NoError(t, err)
	assert.Equal(t, lobby, ecs.DataOf[Lobby](restored))

	restored, err = ecs.Restore(w.Game(), newWorld().Save(nil))
	require.NoError(t, err)
	assert.Equal(t, newLobby(), *ecs.DataOf[Lobby](restored), "an older save lacks it")
	_, err = ecs.Restore(baseGame, w.Save(nil))
	require.NoError(t, err, "a later build has dropped it")

	type Hooks struct{ OnWin func() }
	assert.Contains(t, panicOf(func() { baseGame.With(ecs.Data[Hooks](nil)) }), "field Hooks.OnWin: func() cannot be saved")
	assert.Contains(t, panicOf(func() { w.Game().With(ecs.Data(newLobby)) }), "data Lobby is declared twice")
	assert.Contains(t, panicOf(func() { ecs.DataOf[Hooks](w) }), "declare it with ecs.Data")
}

func TestBytesGrowsWithEntitiesAndData(t *testing.T) {
	w := newWorld(ecs.Data(newLobby))
	empty := w.Bytes()
	for range 10_000 {
		w.Spawn(Pos{})
	}
	populated := w.Bytes()
	assert.InEpsilon(t, 500_000, populated-empty, 0.3)
	ecs.DataOf[Lobby](w).Queue = make([]ecs.SeatID, 500_000)
	w.Copy(new(ecs.Snapshot))
	assert.InDelta(t, 1_000_000, w.Bytes()-populated, 100)
}
