package durable

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
)

func aReceiptIsStoredOnce(t *testing.T, address string) {
	db, ctx := open(t, address), t.Context()
	order := progress.Order{Player: "ann", Purchase: progress.Purchase{Receipt: "r", Item: "gem", Quantity: 5}}
	for _, wantNew := range []bool{true, false} {
		stored, isNew, err := db.Buy(ctx, "shop", order)
		require.NoError(t, err)
		assert.Equal(t, wantNew, isNew)
		assert.Equal(t, Purchase{Order: order, State: progress.Pending}, stored)
	}
	order.Quantity++
	_, _, err := db.Buy(ctx, "shop", order)
	require.ErrorIs(t, err, ErrConflict)
	_, err = db.Purchase(ctx, "other game", "r")
	require.ErrorIs(t, err, ErrUnknown)

	r := db.begin("s")
	r.join("ann")
	r.play(time.Second)
	assert.Equal(t, progress.Granted, db.state("r"))
	db.requireGems("ann", 6)
}

// Commits are dropped, delayed and repeated, and sessions restored from any checkpoint that was ever taken.
func aRestoreAnywhereGrantsOnce(t *testing.T, address string) {
	const purchases = 150
	db, random := open(t, address), rand.New(rand.NewPCG(1, 2))
	r := db.begin("s")
	ann, bob := r.join("ann"), r.join("bob")
	checkpoints, late := [][]byte{r.world.Save(nil)}, func() {}
	for i := range purchases {
		db.buy(strconv.Itoa(i), []string{"ann", "bob"}[i%2], "gem", 1)
		*r.gems(ann)--
		*r.gems(bob)++
		r.advance()
		r.advance()
		commit := r.Cut(false)
		checkpoints = append(checkpoints, r.world.Save(nil))
		if crash := random.IntN(6); commit != nil && crash == 0 {
			late = func() { _ = commit(t.Context()) }
		} else if commit != nil {
			require.NoError(t, commit(t.Context()))
			if crash > 1 {
				continue
			}
		} else if crash > 0 {
			continue
		}
		r = db.restore("s", checkpoints[max(len(checkpoints)-1-random.IntN(2)*random.IntN(12), 0)])
		late()
		late = func() {}
	}
	r.play(3 * time.Second)
	assert.Equal(t, 2+purchases, *r.gems(ann)+*r.gems(bob))
	for i := range purchases {
		require.Equal(t, progress.Granted, db.state(strconv.Itoa(i)))
	}
	assert.Greater(t, r.tenure.Epoch, uint64(20))
}

func refusalsAndPanicsLoseNoPurchase(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	seat := r.join("ann")
	db.buy("junk", "ann", "junk", 100)
	db.buy("bomb", "ann", "bomb", 10)
	db.buy("gem", "ann", "gem", 1)
	r.play(2 * time.Second)
	db.requireGems("ann", 2)
	refused, err := db.Purchase(t.Context(), "shop", "junk")
	require.NoError(t, err)
	assert.Equal(t, "not for sale", refused.Reason)
	assert.Equal(t, progress.Failed, db.state("bomb"))

	r.world.Leave(seat)
	r.play(time.Second)
	_, err = r.tryJoin(ecs.Player{ID: "ann", Party: "the handler does not panic for a party"})
	require.NoError(t, err)
	r.play(time.Second)
	db.requireGems("ann", 12)
	assert.Equal(t, []progress.State{progress.Refused, progress.Granted}, []progress.State{db.state("junk"), db.state("bomb")})
}
