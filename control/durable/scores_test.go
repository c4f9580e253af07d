package durable

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/leaderboard"
)

func (r *room) submit(board leaderboard.Keep, key, player string, points int64) {
	require.NoError(r.t, systems.Submit(r.world, string(board), key, player, points))
}

func (s *store) standings(board leaderboard.Keep, top int, player string) string {
	standings, err := s.Standings(s.t.Context(), "shop", leaderboard.StandingsQuery{Board: string(board), Keep: board, Top: top, Player: player})
	require.NoError(s.t, err)
	return fmt.Sprint(standings.Top, standings.Own)
}

func boardsKeepAndRank(t *testing.T, address string) {
	db := open(t, address)
	for _, scores := range []map[string]int64{{"ann": 5, "bob": 9, "cy": 1}, {"ann": 9, "bob": -2, "cy": 2}} {
		r := db.begin(fmt.Sprint("s", scores["cy"]))
		for player, points := range scores {
			for _, board := range []leaderboard.Keep{systems.Highest, systems.Lowest, systems.Sum} {
				r.submit(board, "round", player, points)
			}
		}
		r.play(time.Second)
	}
	assert.Equal(t, "[{ann 9 1} {bob 9 1}] {cy 2 3}", db.standings(systems.Highest, 2, "cy"))
	assert.Equal(t, "[{bob -2 1} {cy 1 2} {ann 5 3}] {cy 1 2}", db.standings(systems.Lowest, 10, "cy"))
	assert.Equal(t, "[{ann 14 1}] { 0 0}", db.standings(systems.Sum, 1, "nobody"))

	r := db.begin("greedy")
	r.submit(systems.Sum, "k", "ann", leaderboard.MaxPoints)
	assert.ErrorContains(t, systems.Submit(r.world, "sum", "k", "bob", leaderboard.MaxPoints+1), "is beyond")
	r.play(time.Second)
	assert.Equal(t, "[] {ann 9007199254740991 1}", db.standings(systems.Sum, 0, "ann"))
}

func aScoreCountsOnceAcrossRestores(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	before := r.world.Save(nil)
	r.submit(systems.Sum, "round 1", "ann", 1)
	uncut := r.world.Save(nil)

	r = db.restore("s", uncut)
	r.play(time.Second)
	require.Equal(t, "[] {ann 1 1}", db.standings(systems.Sum, 0, "ann"), "a checkpoint holds what was not committed")
	for _, checkpoint := range [][]byte{r.checkpoint, uncut, before} {
		r = db.restore("s", checkpoint)
		r.submit(systems.Sum, "round 1", "ann", 1)
		r.play(time.Second)
	}
	fenced := r
	r = db.restore("s", r.checkpoint)
	for _, each := range []*room{fenced, r} {
		each.submit(systems.Sum, fmt.Sprint("epoch ", each.tenure.Epoch), "ann", 10)
		each.play(time.Second)
	}
	assert.Equal(t, "[] {ann 11 1}", db.standings(systems.Sum, 0, "ann"))
}

func aTeleportWaitsForItsProgress(t *testing.T, address string) {
	db, ctx, trip := open(t, address), t.Context(), Teleport{Name: "k", Destination: "there"}
	r := db.begin("s")
	r.join("ann")
	flushed := r.Flush()
	r.play(time.Second)
	<-flushed
	require.NoError(t, db.Depart(ctx, r.tenure, []string{"ann"}, "there", trip))
	found, err := db.Teleport(ctx, "s", "ann")
	require.NoError(t, err)
	assert.True(t, found.Held)

	old := r.tenure
	r = db.restore("s", r.checkpoint)
	assert.ErrorIs(t, db.Depart(ctx, old, []string{"bob"}, "there", trip), ErrFenced)
	books, err := db.Books(ctx, "s")
	require.NoError(t, err)
	assert.Equal(t, []string{"ann"}, books.Departed)
	r.world.Leave(r.world.Seat(1))
	r.play(time.Second)
	found, err = db.Teleport(ctx, "s", "ann")
	require.NoError(t, err)
	assert.False(t, found.Held)

	require.NoError(t, db.Return(ctx, r.tenure, "ann"))
	_, err = db.Teleport(ctx, "s", "ann")
	assert.ErrorIs(t, err, ErrUnknown)
	_, err = db.Decided(ctx, "s", "ann", "k")
	assert.NoError(t, err, "the work must not be done twice")
}
