package durable

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/systems/progress"
)

func progressIsSavedEachMinute(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	*r.gems(r.join("ann'; --")) += 4
	r.play(58 * time.Second)
	assert.Zero(t, r.commits)
	r.play(3 * time.Second)
	assert.Equal(t, 1, r.commits)
	db.requireGems("ann'; --", 5)
}

func progressFollowsItsPlayer(t *testing.T, address string) {
	db := open(t, address)
	a, b := db.begin("a"), db.begin("b")
	seat := a.join("ann")
	for gems := 2; gems < 8; gems++ { // she comes back at each stage of the commit that lets her go
		*a.gems(seat) = gems
		a.world.Leave(seat)
		a.play(time.Duration(gems-2) * 100 * time.Millisecond)
		seat = a.join("ann")
		require.Equal(t, gems, *a.gems(seat))
	}
	*a.gems(seat) = 20
	assert.Equal(t, 20, *b.gems(b.join("ann", a)))
	assert.True(t, seat.Kicked(), "she cannot spend it in both")
	a.play(time.Second)
	assert.Empty(t, a.ledger.Accounts)
}

func aFencedSessionWritesNothing(t *testing.T, address string) {
	db := open(t, address)
	old := db.begin("s")
	seat := old.join("ann")
	next := db.restore("s", old.world.Save(nil))
	*old.gems(seat), *next.gems(seat) = 100, 2
	next.Hurry()
	next.play(time.Second)
	old.Hurry()
	old.play(time.Second)
	require.ErrorIs(t, old.failure, ErrFenced)
	require.ErrorIs(t, old.Cut(true)(t.Context()), ErrFenced)
	_, err := old.tryJoin(ecs.Player{ID: "bob"})
	require.ErrorIs(t, err, ErrFenced)
	db.requireGems("ann", 2)
}

func aCrashedHolderHandsOverOnRestore(t *testing.T, address string) {
	db := open(t, address)
	a, b := db.begin("a"), db.begin("b")
	*a.gems(a.join("ann")) = 7
	checkpoint := a.world.Save(nil)
	a.join("late")
	_, err := b.tryJoin(ecs.Player{ID: "ann"})
	require.ErrorIs(t, err, errHeld)

	a = db.restore("a", checkpoint)
	assert.Equal(t, 7, *b.gems(b.join("ann", a)))
	assert.Equal(t, 1, *b.gems(b.join("late", a)), "a lease that the checkpoint lacks is released too")
}

func aDesertedSessionIsEnded(t *testing.T, address string) {
	db := open(t, address)
	a, b := db.begin("a"), db.begin("b")
	*a.gems(a.join("ann")) = 7
	_, err := b.tryJoin(ecs.Player{ID: "ann"})
	require.ErrorIs(t, err, errHeld)
	db.ahead.Add(int64(desertedAfter))
	assert.Equal(t, 1, *b.gems(b.join("ann")))
	a.Hurry()
	a.play(time.Second)
	assert.ErrorIs(t, a.failure, ErrEnded)
}

func unreadableProgressRefusesTheJoin(t *testing.T, address string) {
	db := open(t, address)
	const stored = `{"Gems":"many"}`
	_, err := db.sql.ExecContext(t.Context(), `INSERT INTO progress (game, player, data, session) VALUES ('shop', 'ann', $1, '')`, stored)
	require.NoError(t, err)
	r := db.begin("s")
	_, err = r.tryJoin(ecs.Player{ID: "ann"})
	require.ErrorContains(t, err, "Gems")
	rows, err := db.lease(t.Context(), db.begin("other build").tenure, []string{"ann"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"ann": stored}, rows, "a build that can read it gets it, unharmed")
}

func anOlderCheckpointRepeatsNoTrade(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	ann, bob := r.join("ann"), r.join("bob")
	before := r.world.Save(nil)
	*r.gems(ann), *r.gems(bob) = 0, 2
	r.world.Leave(bob)
	r.play(time.Second)

	r = db.restore("s", before)
	assert.Zero(t, *r.gems(ann))
	assert.True(t, r.world.Seat(bob.ID()).Kicked(), "he had left")
	r.play(time.Second)
	assert.Equal(t, 2, *r.gems(r.join("bob")))
	require.NoError(t, r.Cut(true)(t.Context()))
	db.requireGems("ann", 0)
	db.requireGems("bob", 2)
}

func anOutageLosesNothing(t *testing.T, server *tooltest.PostgresServer) {
	db := open(t, server.URL)
	r := db.begin("outage")
	ann, bob := r.join("ann"), r.join("bob")
	db.buy("r", "bob", "gem", 10)
	for *r.gems(bob) == 1 {
		r.advance()
	}
	server.Stop()
	_, err := Open(t.Context(), strings.Replace(server.URL, "postgres@", "postgres:hunter2@", 1))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
	*r.gems(ann) = 3
	r.world.Leave(ann)
	r.play(3 * time.Second)
	require.Error(t, r.failure)
	_, err = r.tryJoin(ecs.Player{ID: "cat"})
	require.ErrorContains(t, err, "database")

	server.Start()
	r.play(10 * time.Second)
	db.requireGems("ann", 3)
	db.requireGems("bob", 11)
	assert.Equal(t, progress.Granted, db.state("r"))
}
