package server_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

// disk is a data directory, as a test sees it beside its servers.
type disk struct {
	*durable.DB
	t      *testing.T
	config server.Config
	store  checkpoint.Store
}

func newDisk(t *testing.T) *disk {
	t.Parallel()
	d := &disk{t: t, config: server.Config{Data: t.TempDir()}}
	var err error
	d.DB, err = durable.Open(t.Context(), filepath.Join(d.config.Data, server.DatabaseFile))
	require.NoError(t, err)
	t.Cleanup(func() { _ = d.Close() })
	d.store, err = checkpoint.OpenDir(filepath.Join(d.config.Data, server.CheckpointsDir))
	require.NoError(t, err)
	return d
}

func (d *disk) exec(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(d.config.Data, server.DatabaseFile)+"?_pragma=busy_timeout(30000)")
	require.NoError(d.t, err)
	defer func() { _ = db.Close() }()
	_, err = db.ExecContext(d.t.Context(), statement)
	require.NoError(d.t, err)
}

// refuseWrites fails every commit until the function that it returns is called.
func (d *disk) refuseWrites() (mend func()) {
	d.exec(`CREATE TRIGGER down BEFORE UPDATE ON sessions BEGIN SELECT RAISE(ABORT, 'down'); END`)
	return func() { d.exec(`DROP TRIGGER down`) }
}

func (d *disk) ended(id string) func() bool {
	return func() bool {
		row, _ := d.Session(d.t.Context(), id)
		return row.Ended
	}
}

// seats returns how many a session's newest checkpoint has taken, or -1.
func (d *disk) seats(game *ecs.Game, id string) (taken int) {
	image, _ := checkpoint.Load(d.t.Context(), d.store, id, nil)
	w, err := session.WorldOf(game, image)
	if err != nil {
		return -1
	}
	for range w.Seats() {
		taken++
	}
	return taken
}

func (d *disk) requireWins(want string) {
	career, err := d.Progress(d.t.Context(), "arena", "guest:victim")
	require.NoError(d.t, err)
	assert.Contains(d.t, career, `"Wins":`+want)
}

func win(w *ecs.World) {
	for seat := range w.Seats() {
		systems.ProgressOf[arena.Career](w, seat).Wins++
	}
}

func TestAResultOutlivesItsDatabaseAndThenItsServer(t *testing.T) {
	d := newDisk(t)
	var armed, delivered atomic.Bool
	game := sabotage(&armed, func(w *ecs.World) {
		win(w)
		assert.NoError(t, systems.Post(w, "final", arena.Result{Winner: "victim"}))
		w.End("won")
	})
	outbox := durable.Handle(func(_ context.Context, _ string, r arena.Result) error {
		delivered.Store(r.Winner == "victim")
		return nil
	})
	s := start(t, game, d.config)
	c := s.seat("victim")
	mend := d.refuseWrites()
	armed.Store(true)
	s.playUntil(func() bool { return c.Err() != nil })
	s.stop()
	mend()
	require.False(t, d.ended(c.SessionID)())

	s = startWith(t, game, d.config, server.Hooks{Outbox: outbox})
	s.playUntil(delivered.Load)
	d.requireWins("1")
	assert.True(t, d.ended(c.SessionID)())
	s.playUntil(func() bool { return !stored(t, d.config.Data, c.SessionID) })
	assert.Zero(t, s.metric("tickwire_sessions_gained_total"))
}

func TestASessionThatKeepsTakingItsProcessDownEndsWithItsProgress(t *testing.T) {
	for name, strike := range map[string]struct {
		count func(*disk, string) error
		limit int
	}{
		"fatal errors": {func(d *disk, id string) error { return d.Attempt(d.t.Context(), id) }, server.MaxYoungDeaths - 1},
		"hangs":        {func(d *disk, id string) error { _, err := d.Blame(d.t.Context(), id); return err }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk(t)
			var armed atomic.Bool
			game := sabotage(&armed, win)
			s := start(t, game, d.config)
			id := s.seat("victim").SessionID
			s.stop()
			for range strike.limit {
				require.NoError(t, strike.count(d, id))
			}

			s = start(t, game, d.config)
			s.playUntil(func() bool { return s.metric("tickwire_sessions_gained_total") == 1 })
			mend := d.refuseWrites()
			armed.Store(true)
			s.playUntil(func() bool { return !armed.Load() })
			s.stop()
			mend()
			if name == "hangs" { // a restore counts itself
				require.NoError(t, strike.count(d, id))
			}

			s = start(t, game, d.config)
			s.playUntil(d.ended(id))
			d.requireWins("1")
			assert.Zero(t, s.metric("tickwire_sessions_gained_total"))
		})
	}
}

func TestALongTickMarksWhichSessionIsKillingItsProcess(t *testing.T) {
	d := newDisk(t)
	var armed atomic.Bool
	d.config.Seats = 1
	s := start(t, sabotage(&armed, func(*ecs.World) { time.Sleep(500 * time.Millisecond) }), d.config)
	culprit, neighbour := s.seat("victim").SessionID, s.seat("neighbour").SessionID
	d.exec(`UPDATE sessions SET restores = 80`)
	s.playUntil(func() bool {
		armed.Store(true)
		rows, _ := d.Epochs(t.Context(), []string{culprit, neighbour})
		return rows[culprit].Restores > rows[neighbour].Restores
	})
}

func TestRestoresAreForgivenOnceASessionHasPlayedOn(t *testing.T) {
	d := newDisk(t)
	d.config.Recovery = often
	s := start(t, arena.Game, d.config)
	id := s.seat("ann").SessionID
	s.stop()
	require.NoError(t, d.Attempt(t.Context(), id))
	start(t, arena.Game, d.config, (*server.Server).GrowUpFast).playUntil(func() bool {
		row, _ := d.Session(t.Context(), id)
		return row.Epoch == 2 && row.Restores == 0
	})
}

// stuck is a store whose writes do not return.
type stuck struct {
	checkpoint.Store
	until context.Context
}

func (s stuck) Put(context.Context, string, string, []byte) error {
	<-s.until.Done()
	return s.until.Err()
}

func TestAStoreThatHangsHoldsUpNoPurchase(t *testing.T) {
	d := newDisk(t)
	s := start(t, arena.Game, d.config, func(s *server.Server) {
		s.WrapStore(func(store checkpoint.Store) checkpoint.Store { return stuck{store, t.Context()} })
	})
	s.seat("ann")
	for _, receipt := range []string{"a", "b", "c"} {
		_, _, err := d.Buy(t.Context(), "arena", progress.Order{Player: "guest:ann", Purchase: systems.Purchase{Receipt: receipt, Item: "coins", Quantity: 1}})
		require.NoError(t, err)
		s.playUntil(func() bool {
			p, _ := d.Purchase(t.Context(), "arena", receipt)
			return p.State == progress.Granted
		})
	}
}

func TestADepartureIsCheckpointedAtOnce(t *testing.T) {
	d, game := newDisk(t), ecs.Define("plain")
	d.config.CheckpointEvery, d.config.FullCheckpointEvery = control.Duration(1000*time.Hour), control.Duration(1000*time.Hour)
	s := start(t, game, d.config)
	stays, leaves := s.dial(game, "stays"), s.dial(game, "leaves")
	s.playUntil(func() bool { return stays.Joined() && leaves.Joined() })
	require.NoError(t, leaves.Close())
	s.conns = s.conns[:1]
	s.playUntil(func() bool { return d.seats(game, stays.SessionID) == 1 })
}

func TestSeatsLapseAfterAMinuteWithNoServer(t *testing.T) {
	for down, seats := range map[time.Duration]int{session.HoldTime / 2: 1, session.HoldTime + time.Second: 0} {
		t.Run(down.String(), func(t *testing.T) {
			d := newDisk(t)
			s := start(t, arena.Game, d.config)
			id := s.seat("ann").SessionID
			s.stop()

			then := time.Now().Add(-down)
			require.NoError(t, os.Chtimes(filepath.Join(d.config.Data, "lock"), then, then))
			newest, err := checkpoint.Load(t.Context(), d.store, id, nil)
			require.NoError(t, err)
			aged, err := session.NewHost(session.Config{}).Restore(time.Duration(then.UnixNano()), id, arena.Game, newest)
			require.NoError(t, err)
			var image session.Image
			aged.Copy(&image)
			_, err = checkpoint.NewWriter(d.store, id, 1).Write(t.Context(), then, image.Encode(nil))
			require.NoError(t, err)

			s = start(t, arena.Game, d.config)
			s.playUntil(func() bool { return s.metric("tickwire_sessions_gained_total") == 1 })
			s.stop()
			assert.Equal(t, seats, d.seats(arena.Game, id))
		})
	}
}

func TestABuildThatCannotRestoreASessionLeavesItForOneThatCan(t *testing.T) {
	d := newDisk(t)
	s := start(t, arena.Game, d.config)
	id := s.seat("ann").SessionID
	s.stop()

	s = start(t, arena.Game.With(ecs.OnDisconnect(func(*ecs.World, *ecs.Seat) { panic("a bad deploy") })), d.config)
	s.playUntil(func() bool {
		reply, err := s.join("bob")
		return err == nil && assert.NotEqual(t, id, reply.SessionID)
	})
	s.stop()
	require.False(t, d.ended(id)())

	s = start(t, arena.Game, d.config)
	s.playUntil(func() bool {
		row, _ := d.Session(t.Context(), id)
		return row.Epoch == 2 && !row.Ended
	})
}
