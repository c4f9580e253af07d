package fleet_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
)

// rescued is a world with a database, and one match on the server first.
type rescued struct {
	*world
	failover *fleet.Failover
	first    *server
	spec     control.Spec
}

func newRescued(t *testing.T) *rescued {
	db, err := durable.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	store, err := checkpoint.OpenDir(t.TempDir())
	require.NoError(t, err)
	w := &rescued{world: newWorld(t)}
	w.failover, w.first = &fleet.Failover{DB: db, Checkpoints: store, Restore: w.restore}, w.boot("a")
	w.spec = w.play(w.first, "1").spec
	_, err = db.Begin(t.Context(), w.spec.ID, "process0", control.Encode(w.spec))
	require.NoError(t, err)
	return w
}

func (w *rescued) restore(ctx context.Context, url string, c fleet.Claim) error {
	s := w.byURL[url]
	if err := s.agent.Reserve(ctx, c.Spec); err != nil {
		return err
	}
	defer s.agent.Release(c.Spec.ID)
	row, err := w.failover.DB.Advance(ctx, c.Spec.ID, c.Epoch, url, true)
	if err != nil {
		return fleet.ErrSettled
	}
	s.matches[c.Spec.ID] = &match{spec: c.Spec, seated: []string{"player"}}
	s.agent.Serve(ctx, c.Spec, fleet.Tenure{Epoch: row.Epoch})
	return nil
}

func (w *rescued) manage() *fleet.Manager {
	m := fleet.NewManager(fleet.ManagerConfig{Region: "eu", Registry: w.registry, Processes: reach(w.byURL), Failover: w.failover, Now: w.clock, Logger: quiet})
	w.managers = append(w.managers, m)
	return m
}

// after lets time go by, and returns the session as the database and the registry then have it.
func (w *rescued) after(d time.Duration) (durable.Session, *control.Route) {
	ctx := w.tb.Context()
	for range d / tick {
		w.pass(tick)
		for _, m := range w.managers {
			m.Rescue(ctx)
		}
	}
	row, err := w.failover.DB.Session(ctx, w.spec.ID)
	require.NoError(w.tb, err)
	route, err := control.Find(ctx, w.registry, w.spec.ID)
	require.NoError(w.tb, err)
	return row, route
}

func TestReplicasRestoreASessionOnce(t *testing.T) {
	for limit, exited := range map[time.Duration]bool{4200 * time.Millisecond: false, 2200 * time.Millisecond: true} {
		w := newRescued(t)
		w.failover.Exited = func(context.Context, string) bool { return exited }
		_, _, _, _ = w.manage(), w.manage(), w.boot("b"), w.boot("b")
		row, _ := w.after(10 * time.Second)
		require.EqualValues(t, 1, row.Epoch)

		w.first.gone = true
		row, route := w.after(limit)
		assert.Equal(t, row.Holder, route.Process)
		assert.True(t, route.Serving(w.now))
		row, _ = w.after(20 * time.Second)
		assert.EqualValues(t, 2, row.Epoch)
	}
}

func TestANewManagerRestoresWhatTheLastOneCouldNot(t *testing.T) {
	w := newRescued(t)
	w.version = "2"
	_, _ = w.manage(), w.boot("incompatible")
	w.first.gone = true
	_, route := w.after(10 * time.Second)
	assert.True(t, route.Restoring)

	w.managers, w.version = nil, "1"
	_, _ = w.manage(), w.boot("b")
	row, route := w.after(6 * time.Second)
	assert.Equal(t, "process2", row.Holder)
	assert.True(t, route.Serving(w.now))
}

func TestASessionWithNowhereToGoEndsWithItsHold(t *testing.T) {
	w := newRescued(t)
	m := w.manage()
	w.first.gone = true
	row, _ := w.after(control.ResumeTime)
	assert.False(t, row.Ended)
	row, route := w.after(6 * time.Second)
	assert.True(t, row.Ended)
	assert.Nil(t, route)
	assert.EqualValues(t, 1, m.Stats().SessionsGivenUp)
}

func TestAnOutageOfTheRegistryMovesNoSession(t *testing.T) {
	w := newRescued(t)
	_, _ = w.manage(), w.boot("b")
	w.registry.down = true
	for range 200 {
		w.pass(tick)
		w.managers[0].Rescue(t.Context())
	}
	w.registry.down = false
	row, _ := w.after(10 * time.Second)
	assert.EqualValues(t, 1, row.Epoch)
}

func TestASpareIsOnAnotherMachineWhereThereIsOne(t *testing.T) {
	w := newWorld(t)
	m, _, _, _ := w.manage(nil), w.boot("a"), w.boot("a"), w.boot("b")
	w.pass(2 * time.Second)
	var offered []string
	for range 3 {
		url, _ := m.Spare(t.Context(), fleet.Vacancy{Spec: w.spec("1"), Process: "process0", Host: "a"})
		offered = append(offered, url)
	}
	assert.Equal(t, []string{"process2", "process1", ""}, offered)
}
