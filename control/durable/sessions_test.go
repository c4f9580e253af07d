package durable

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func manyOpenAtOnce(t *testing.T, address string) {
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error {
			db, err := Open(t.Context(), address)
			if err != nil {
				return err
			}
			_, err = db.Begin(t.Context(), strconv.Itoa(i), "holder", "{}")
			return errors.Join(err, db.Close())
		})
	}
	require.NoError(t, group.Wait())
	live, err := open(t, address).Live(t.Context())
	require.NoError(t, err)
	assert.Len(t, live, 8)
}

func oneRivalWinsAnEpoch(t *testing.T, address string) {
	db, ctx := open(t, address), t.Context()
	db.begin("s")
	var group errgroup.Group
	var wins atomic.Int32
	for i := range 6 {
		rival := open(t, address)
		group.Go(func() error {
			_, err := rival.Advance(ctx, "s", 1, strconv.Itoa(i), true)
			if err == nil {
				wins.Add(1)
				_, err = rival.Advance(ctx, "s", 1, strconv.Itoa(i), true)
			} else if errors.Is(err, ErrFenced) {
				return nil
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.EqualValues(t, 1, wins.Load())
	require.NoError(t, db.Stable(ctx, "s", 2))
	require.NoError(t, db.Attempt(ctx, "s"))
	require.NoError(t, db.Stable(ctx, "s", 1), "under an old epoch it clears nothing")
	faults, err := db.Blame(ctx, "s")
	require.NoError(t, err)
	assert.Equal(t, 1, faults)
	found, err := db.Epochs(ctx, []string{"s", "unknown"})
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, []int{2, 1, 1}, []int{int(found["s"].Epoch), found["s"].Restores, found["s"].Faults})
	assert.ErrorIs(t, db.End(ctx, "s", 1), ErrFenced)
}

func anEndedSessionStaysEnded(t *testing.T, address string) {
	db, ctx := open(t, address), t.Context()
	db.begin("s")
	require.NoError(t, errors.Join(db.End(ctx, "s", 1), db.End(ctx, "s", 1)))
	_, err := db.Advance(ctx, "s", 1, "next", true)
	require.ErrorIs(t, err, ErrEnded)
	_, err = db.Begin(ctx, "s", "first", "{}")
	require.ErrorIs(t, err, ErrEnded)
	live, err := db.Live(ctx)
	require.NoError(t, err)
	assert.Empty(t, live)
}

func aPausedTransactionYields(t *testing.T, address string) {
	paused, successor := open(t, address), open(t, address)
	old := paused.begin("paused")
	err := paused.transact(t.Context(), func(tx querier) error {
		_, err := old.tenure.fence(t.Context(), tx)
		require.NoError(t, err)
		_, err = successor.Advance(t.Context(), "paused", 1, "next", true)
		require.NoError(t, err)
		return nil
	})
	assert.Error(t, err, "the transaction cannot commit once it is revived")
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(text, []byte("this file holds only some words"), 0o600))
	for address, cause := range map[string]string{"": "no address", "mysql://x": "mysql:// is not supported", text: "not a database"} {
		_, err := Open(t.Context(), address)
		assert.ErrorContains(t, err, cause)
	}
}
