package worker_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/worker"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/work"
)

type nap struct{ For time.Duration }

// rig is a session whose game writes down each result.
type rig struct {
	*worker.Runner
	session *session.Session
	told    []string
}

func newRig(t *testing.T, functions ...work.Function) *rig {
	r, quiet := new(rig), slog.New(slog.DiscardHandler)
	game := ecs.Define("naps", systems.Work(func(_ *ecs.World, n nap, key string, err error) {
		if n.For < 0 {
			panic("the handler is at fault")
		}
		r.told = append(r.told, fmt.Sprint(key, " ", err))
	}))
	var err error
	r.session, err = session.NewHost(session.Config{Logger: quiet}).Open("s", game, ecs.Settings{})
	require.NoError(t, err)
	r.Runner = worker.New(r.session, worker.Config{Functions: functions, Logger: quiet, Metrics: metrics.NewSet()})
	return r
}

func (r *rig) start(t *testing.T, key string, d time.Duration) {
	require.NoError(t, systems.Start(r.session.World(), key, nap{d}))
}

func (r *rig) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		r.Tick()
	}
}

func TestWorkThatIgnoresItsContextTimesOutAndKeepsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int32
		r := newRig(t, work.FunctionOf(func(_ context.Context, key string, n nap) (string, error) {
			begun.Add(1)
			time.Sleep(n.For)
			return key, nil
		}))
		for i := range 40 {
			r.start(t, fmt.Sprint(i), time.Minute)
		}
		r.pass(worker.Timeout + time.Second)
		assert.EqualValues(t, 32, begun.Load())
		require.Len(t, r.told, 40)
		assert.Subset(t, []string{" the work timed out"}, r.told)

		r.pass(time.Minute)
		r.start(t, "0", time.Second)
		r.pass(2 * time.Second)
		assert.Equal(t, []string{"s/0 <nil>"}, r.told[40:], "late results are dropped")
	})
}

func TestClosingCancelsWorkAndLeavesItPending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ended := make(chan error, 1)
		r := newRig(t, work.FunctionOf(func(ctx context.Context, _ string, _ nap) (string, error) {
			<-ctx.Done()
			ended <- ctx.Err()
			return "", ctx.Err()
		}))
		r.start(t, "k", 0)
		r.pass(time.Second)
		r.Close()
		assert.ErrorIs(t, <-ended, context.Canceled)
		assert.Len(t, work.Of(r.session.World()).Pending(), 1)
	})
}

func TestMisuseIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.start(t, "k", 0)
		r.pass(time.Second)
		assert.Equal(t, []string{" nothing does the work for nap; give tickwire.Worker a function for it"}, r.told)

		wrong := work.FunctionOf(func(context.Context, string, nap) (int, error) { return 0, nil })
		assert.EqualError(t, wrong.Check(r.session.World().Game()), "the worker for worker_test.nap returns int, but systems.Work takes string")

		r.start(t, "k", -1)
		r.pass(time.Second)
		_, err := r.session.Ended()
		assert.ErrorContains(t, err, "the handler is at fault", "the panic stops the session, and not the process")
	})
}
