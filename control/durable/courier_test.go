package durable

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/progress"
)

// deliverTo has a courier try the one entry that may be due, and returns its key and winner.
func (s *store) deliverTo(handle func() error) (got string) {
	courier := Courier{DB: s.DB, Game: "shop", Logger: quiet, Handlers: Handle(func(_ context.Context, key string, r result) error {
		got = key + " " + r.Winner
		return handle()
	})}
	require.NoError(s.t, courier.deliverDue(s.t.Context()))
	return got
}

func accept() error { return nil }

func aResultCommitsWithTheEnd(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	*r.gems(r.join("ann")) = 9
	require.NoError(t, systems.Post(r.world, "result", result{"ann"}))
	r.world.End("won")
	r.play(time.Second)
	assert.Empty(t, db.deliverTo(accept))

	commit := r.Cut(true)
	require.NoError(t, errors.Join(commit(t.Context()), commit(t.Context())))
	_, err := db.Advance(t.Context(), "s", 1, "next", true)
	require.ErrorIs(t, err, ErrEnded)
	assert.Equal(t, "s/result ann", db.deliverTo(accept))
	next := db.begin("next")
	assert.Equal(t, 9, *next.gems(next.join("ann")))
}

func theOutboxIsRetriedUnderOneKey(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	before := r.world.Save(nil)
	require.NoError(t, systems.Post(r.world, "round", result{"ann"}))
	r.play(time.Second)
	assert.Equal(t, "s/round ann", db.deliverTo(func() error {
		assert.Empty(t, db.deliverTo(accept), "it is claimed")
		return errors.New("busy")
	}))
	db.ahead.Add(int64(firstRetry))
	assert.Equal(t, "s/round ann", db.deliverTo(func() error { panic("bug") }))
	db.ahead.Add(int64(2 * firstRetry))
	assert.Equal(t, "s/round ann", db.deliverTo(accept))

	r = db.restore("s", before)
	require.NoError(t, systems.Post(r.world, "round", result{"bob"}))
	r.play(time.Second)
	db.ahead.Add(int64(time.Hour))
	assert.Empty(t, db.deliverTo(accept), "the round has been reported")
	assert.Empty(t, r.ledger.Outbox)
}

func onlyOldDeliveredEntriesAreRemoved(t *testing.T, address string) {
	db := open(t, address)
	for _, id := range []string{"delivered", "waiting"} {
		db.deliverTo(accept)
		r := db.begin(id)
		require.NoError(t, systems.Post(r.world, "result", result{"ann"}))
		require.NoError(t, r.Cut(true)(t.Context()))
	}
	db.begin("live")
	db.ahead.Add(int64(keepEnded + time.Second))
	require.NoError(t, db.sweep(t.Context()))
	left, err := collect(t.Context(), db.sql, only[string], `SELECT id FROM sessions UNION ALL SELECT session FROM outbox`)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"live", "waiting"}, left)
}

// Every release must carry on from these files, which the first one wrote.
func TestVersion1IsRead(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.db")
	require.NoError(t, err)
	checkpoint, err := os.ReadFile("testdata/v1.world")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "v1.db")
	require.NoError(t, os.WriteFile(path, file, 0o600))

	db := open(t, path)
	db.requireGems("ann", 6)
	assert.Equal(t, []progress.State{progress.Granted, progress.Pending}, []progress.State{db.state("granted"), db.state("applied")})
	db.ahead.Add(int64(100 * 365 * 24 * time.Hour))
	assert.Equal(t, "s/committed ann", db.deliverTo(accept))

	db.restore("s", checkpoint).play(time.Second)
	db.requireGems("ann", 116)
	assert.Equal(t, progress.Granted, db.state("applied"))
	assert.Equal(t, "s/unsaved bob", db.deliverTo(accept))
}
