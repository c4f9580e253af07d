package systems_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/work"
)

type Errand struct{ Word string }

// errands is a match whose game writes down each result.
type errands struct {
	*sessiontest.Match
	game       *ecs.Game
	keys, told []string
}

func newErrands(t *testing.T) *errands {
	e := new(errands)
	e.game = ecs.Define("errands", systems.Work(func(_ *ecs.World, request Errand, answer string, err error) {
		e.told = append(e.told, fmt.Sprint(request.Word, ": ", answer, errors.Is(err, systems.ErrWorkTimeout), " ", err))
	}))
	e.Match = sessiontest.New(t, e.game, sessiontest.Config{})
	sessiontest.Work(e.Match, func(_ context.Context, key string, request Errand) (string, error) {
		switch e.keys = append(e.keys, key); request.Word {
		case "fail":
			return "ignored", errors.New("no")
		case "mute":
			return "", errors.New("")
		case "late":
			return "", fmt.Errorf("get: %w", context.DeadlineExceeded)
		case "panic":
			panic("boom")
		case "huge":
			return strings.Repeat("x", work.MaxBytes), nil
		}
		return strings.ToUpper(request.Word) + " ", nil
	})
	return e
}

func TestEachPieceOfWorkGetsOneResultOnALaterTick(t *testing.T) {
	e := newErrands(t)
	for _, word := range []string{"ok", "fail", "mute", "late", "panic", "huge"} {
		require.NoError(t, systems.Start(e.World(), word, Errand{word}))
	}
	e.Step()
	assert.Empty(t, e.told)
	e.Run(time.Second)
	assert.Equal(t, []string{
		"ok: OK false <nil>", "fail: false no", "mute: false ", "late: true the work timed out", "panic: false the work panicked: boom",
		"huge: false the result takes 65538 bytes, over the limit of 65536",
	}, e.told)
	assert.NoError(t, systems.Start(e.World(), "ok", Errand{}), "a key is free once its result has come")
}

func TestPendingWorkRunsAgainUnderItsKey(t *testing.T) {
	e := newErrands(t)
	require.NoError(t, systems.Start(e.World(), "k", Errand{"ok"}))
	e.Step()
	checkpoint := e.Checkpoint()
	e.Run(time.Second)
	e.Restore(checkpoint)
	e.Step()
	e.Migrate(time.Second)
	e.Run(time.Second)
	assert.Equal(t, []string{"test/k", "test/k"}, e.keys)

	e.Restore(e.Checkpoint())
	e.Run(time.Second)
	assert.Len(t, e.told, 2, "once in each history")
}

func TestPendingWorkIsBounded(t *testing.T) {
	w := newErrands(t).World()
	assert.ErrorContains(t, systems.Start(w, "", Errand{}), "the work's key must be")
	assert.ErrorContains(t, systems.Start(w, "k", Errand{strings.Repeat("x", work.MaxBytes)}), "over the limit")
	assert.PanicsWithValue(t, `systems: game "errands" has no work for int; declare it with systems.Work`, func() { _ = systems.Start(w, "k", 1) })
	for i := range work.MaxJobs {
		require.NoError(t, systems.Start(w, fmt.Sprint(i), Errand{}))
	}
	assert.ErrorIs(t, systems.Start(w, "0", Errand{}), systems.ErrWorkPending)
	assert.ErrorIs(t, systems.Start(w, "k", Errand{}), systems.ErrWorkFull)

	w, large := newErrands(t).World(), Errand{strings.Repeat("x", work.MaxBytes-20)}
	for i := range work.MaxQueueBytes / work.MaxBytes {
		require.NoError(t, systems.Start(w, fmt.Sprint(i), large))
	}
	assert.ErrorIs(t, systems.Start(w, "k", large), systems.ErrWorkFull)
}

func TestWorkSavedByVersion1IsStillPending(t *testing.T) {
	saved, err := os.ReadFile("testdata/work1.save")
	require.NoError(t, err)
	w, err := ecs.Restore(newErrands(t).game, saved)
	require.NoError(t, err)
	assert.Equal(t, []work.Job{{Kind: "Errand", Key: "k", Request: []byte(`{"Word":"ok"}`)}}, work.Of(w).Pending())
}

func TestAReplayHasTheResultsAndRunsNoWork(t *testing.T) {
	type Tally struct{ Sum int32 }
	add := func(w *ecs.World, n int32) { w.Spawn(Tally{n}) }
	game := ecs.Define("tally", ecs.Component[Tally](),
		systems.Work(func(w *ecs.World, _ Errand, n int32, _ error) { _ = systems.Publish(w, Tally{n}) }),
		systems.Topic(func(w *ecs.World, _ string, tally Tally) { add(w, tally.Sum) }),
		ecs.Server(func(w *ecs.World) { _ = systems.Start(w, "k", Errand{}) }))
	m, runs := sessiontest.New(t, game, sessiontest.Config{}), int32(0)
	sessiontest.Work(m, func(context.Context, string, Errand) (int32, error) { runs++; return runs, nil })
	recording := m.Record()
	m.Run(6 * time.Second)
	live := runs
	recording.Verify()
	assert.Greater(t, live, int32(10))
	assert.Equal(t, live, runs)
}
