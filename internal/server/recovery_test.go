package server_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

var often = server.Recovery{CheckpointEvery: control.Duration(100 * time.Millisecond)}

// sabotage returns the arena, in which the session of the player "victim" does a deed each time that it is armed.
func sabotage(armed *atomic.Bool, deed func(*ecs.World), options ...ecs.Option) *ecs.Game {
	return arena.Game.With(append(options, ecs.Server(func(w *ecs.World) {
		for seat := range w.Seats() {
			if seat.Player() == "guest:victim" && armed.Swap(false) {
				deed(w)
			}
		}
	}))...)
}

// seatStored returns a player whose seat is in a checkpoint.
func (r *running) seatStored(game *ecs.Game, player string) *remote.Conn {
	c := r.dial(game, player)
	r.playUntil(func() bool { return c.Stats().Snapshots > 6 })
	return c
}

func stored(t *testing.T, data, session string) bool {
	store, err := checkpoint.OpenDir(filepath.Join(data, server.CheckpointsDir))
	require.NoError(t, err)
	sessions, err := checkpoint.Sessions(t.Context(), store)
	require.NoError(t, err)
	return slices.Contains(sessions, session)
}

func TestAFaultySessionIsRestoredABoundedNumberOfTimes(t *testing.T) {
	type Ballast struct{ Load [32]uint64 }
	for name, deed := range map[string]func(*ecs.World){
		"panic": func(*ecs.World) { panic("on purpose") },
		"memory": func(w *ecs.World) {
			for range 20_000 {
				w.Spawn(Ballast{})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var armed atomic.Bool
			game, config := sabotage(&armed, deed, ecs.Component[Ballast](ecs.ServerOnly)), server.Config{Seats: 1, Data: t.TempDir(), Recovery: often}
			config.MaxRestores, config.SessionMemoryMB = 1, 4
			s := start(t, game, config)
			victim, neighbour := s.seatStored(game, "victim"), s.seatStored(game, "neighbour")

			armed.Store(true)
			s.playUntil(func() bool {
				return victim.Stats().Resumes > 0 && !armed.Load() && s.metric("tickwire_sessions_gained_total") == 1
			})
			require.NoError(t, victim.Err())

			armed.Store(true)
			s.playUntil(func() bool { return victim.Err() != nil })
			assert.False(t, stored(t, config.Data, victim.SessionID))
			assert.NoError(t, neighbour.Err())
			assert.True(t, stored(t, config.Data, neighbour.SessionID))
			assert.EqualValues(t, 2, s.metric("tickwire_sessions_yielded_total"))
		})
	}
}

func TestARestartBringsBackOnlyMatchesThatGoOn(t *testing.T) {
	t.Parallel()
	var armed atomic.Bool
	game, config := sabotage(&armed, func(w *ecs.World) { w.End("won") }), server.Config{Seats: 1, Data: t.TempDir()}
	s := start(t, game, config)
	winner, other := s.seat("victim"), s.seat("other")
	armed.Store(true)
	s.playUntil(func() bool { return winner.Err() != nil })
	s.stop()
	s.playUntil(func() bool { return other.State() == client.Reconnecting })
	assert.False(t, stored(t, config.Data, winner.SessionID))

	s = start(t, game.With(ecs.Component[struct{ AddedLater uint8 }]()), config)
	s.playUntil(func() bool { return s.metric("tickwire_sessions_gained_total") > 0 })
	reply, err := s.join("other")
	require.NoError(t, err)
	assert.Equal(t, other.SessionID, reply.SessionID)
	assert.EqualValues(t, 1, s.metric("tickwire_sessions "))
}

func TestAStoreThatIsDownStopsNoPlay(t *testing.T) {
	t.Parallel()
	config := server.Config{Data: t.TempDir(), Recovery: often}
	s, store := start(t, arena.Game, config), filepath.Join(config.Data, server.CheckpointsDir)
	require.NoError(t, os.Remove(store))
	require.NoError(t, os.WriteFile(store, nil, 0o600))
	c := s.seatStored(arena.Game, "a")
	s.playUntil(func() bool { return s.metric("tickwire_checkpoint_age_seconds") > 0.5 })
	assert.Positive(t, s.metric("tickwire_checkpoint_failures_total"))

	require.NoError(t, os.Remove(store))
	require.NoError(t, os.Mkdir(store, 0o700))
	s.playUntil(func() bool { return s.metric("tickwire_checkpoint_age_seconds") < 0.5 })
	assert.True(t, stored(t, config.Data, c.SessionID))
}

func TestAServerAbandonsASessionWhoseEpochHasMovedOn(t *testing.T) {
	t.Parallel()
	config := server.Config{Data: t.TempDir()}
	s := start(t, arena.Game, config)
	c := s.seatStored(arena.Game, "a")
	db, err := durable.Open(t.Context(), filepath.Join(config.Data, server.DatabaseFile))
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	s.playUntil(func() bool {
		_, err := db.Advance(t.Context(), c.SessionID, 1, "successor", true)
		return err == nil
	})
	s.playUntil(func() bool { return s.metric("tickwire_sessions ") == 0 && c.State() == client.Reconnecting })
	row, err := db.Session(t.Context(), c.SessionID)
	require.NoError(t, err)
	assert.False(t, row.Ended)
	assert.True(t, stored(t, config.Data, c.SessionID), "they are the successor's")
}

func TestDataIsPrivateAndLocked(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	require.NoError(t, os.Chmod(data, 0o755))
	start(t, arena.Game, server.Config{Data: data})
	if info, err := os.Stat(data); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o700, info.Mode().Perm())
	}
	_, err := server.Listen(arena.Game, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort, Data: data})
	assert.ErrorContains(t, err, "is in use by another process")
}
