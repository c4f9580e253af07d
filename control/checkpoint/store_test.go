package checkpoint_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/checkpoint"
)

// imageAt is a session's image after some seconds of play.
func imageAt(second int) []byte { return fmt.Appendf(noise(1, 2000), "second %d", second) }

func writeAt(t *testing.T, w *checkpoint.Writer, second int) error {
	_, err := w.Write(t.Context(), time.Unix(int64(second), 0), imageAt(second))
	return err
}

// play writes a checkpoint every five seconds.
func play(t *testing.T, w *checkpoint.Writer, from, to int) {
	t.Helper()
	for second := from; second <= to; second += 5 {
		require.NoError(t, writeAt(t, w, second))
	}
}

// requireLoads returns what was logged.
func requireLoads(t *testing.T, store checkpoint.Store, session string, second int) string {
	t.Helper()
	var log bytes.Buffer
	image, err := checkpoint.Load(t.Context(), store, session, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.Equal(t, string(imageAt(second)[2000:]), string(image[2000:]))
	require.Equal(t, imageAt(second), image)
	return log.String()
}

func names(t *testing.T, store checkpoint.Store, session string) []string {
	t.Helper()
	names, err := store.List(t.Context(), "session-"+session)
	require.NoError(t, err)
	return names
}

// flaky fails its writes, before or after they arrive, or its reads.
type flaky struct {
	checkpoint.Store
	before, after, reads error
}

func (f *flaky) Put(ctx context.Context, folder, name string, record []byte) error {
	if f.before != nil {
		return f.before
	}
	return errors.Join(f.Store.Put(ctx, folder, name, record), f.after)
}

func (f *flaky) Get(ctx context.Context, folder, name string) ([]byte, error) {
	record, err := f.Store.Get(ctx, folder, name)
	return record, errors.Join(err, f.reads)
}

// testStore is what every store must pass.
func testStore(t *testing.T, store checkpoint.Store) {
	ctx := t.Context()
	t.Run("any id is text, and an ended session leaves nothing", func(t *testing.T) {
		ids := []string{"", "a", "A", "_41", "..", "../../x", "a/b", "nul", "é %2f?*\x00\n"}
		for i, id := range ids {
			play(t, checkpoint.NewWriter(store, id, 1), i, i)
		}
		listed, err := checkpoint.Sessions(ctx, store)
		require.NoError(t, err)
		assert.ElementsMatch(t, ids, listed)
		for i, id := range ids {
			assert.Empty(t, requireLoads(t, store, id, i))
			require.NoError(t, checkpoint.Remove(ctx, store, id))
			require.NoError(t, checkpoint.Remove(ctx, store, id))
			_, err = checkpoint.Load(ctx, store, id, nil)
			require.ErrorIs(t, err, checkpoint.ErrNone)
		}
		_, err = store.Get(ctx, "session-a", "missing")
		require.ErrorIs(t, err, fs.ErrNotExist)
	})
	t.Run("old ones go, but not the fallback", func(t *testing.T) {
		play(t, checkpoint.NewWriter(store, "long", 1), 0, 125)
		kept := names(t, store, "long")
		assert.Len(t, kept, 14)
		assert.Equal(t, []string{"0000000001-0000000013.full", "0000000001-0000000025.full", "0000000001-0000000026.delta"}, []string{kept[0], kept[12], kept[13]})
		requireLoads(t, store, "long", 125)
		play(t, checkpoint.NewWriter(store, "long", 1), 7, 7)
		requireLoads(t, store, "long", 7)
	})
	t.Run("a fenced writer neither wins nor removes", func(t *testing.T) {
		stale := checkpoint.NewWriter(store, "fenced", 9)
		play(t, stale, 0, 5)
		play(t, checkpoint.NewWriter(store, "fenced", 10), 6, 11)
		for _, second := range []int{60, 120, 180} {
			play(t, stale, second, second)
		}
		requireLoads(t, store, "fenced", 11)
	})
	t.Run("damage falls back to the one before", func(t *testing.T) {
		play(t, checkpoint.NewWriter(store, "torn", 1), 0, 75)
		for _, c := range []struct{ record, second int }{{15, 70}, {13, 60}, {12, 55}} {
			name := names(t, store, "torn")[c.record]
			record, err := store.Get(ctx, "session-torn", name)
			require.NoError(t, err)
			require.NoError(t, store.Put(ctx, "session-torn", name, record[:len(record)/2]))
			log := requireLoads(t, store, "torn", c.second)
			assert.Contains(t, log, "falling back")
			assert.Contains(t, log, name)
		}
		play(t, checkpoint.NewWriter(store, "torn", 2), 56, 56)
		assert.Contains(t, names(t, store, "torn"), "0000000001-0000000001.full", "the only whole fallback stays")
	})
	t.Run("an outage loses nothing", func(t *testing.T) {
		down := errors.New("down")
		f := &flaky{Store: store}
		w := checkpoint.NewWriter(f, "outage", 1)
		play(t, w, 0, 5)
		f.before = down
		require.ErrorIs(t, writeAt(t, w, 10), down)
		requireLoads(t, store, "outage", 5)
		f.before, f.after = nil, down
		require.ErrorIs(t, writeAt(t, w, 15), down)
		f.after = nil
		play(t, w, 20, 25)
		assert.Empty(t, requireLoads(t, store, "outage", 25))
		f.reads = down
		_, err := checkpoint.Load(ctx, f, "outage", nil)
		require.ErrorIs(t, err, down)
		require.NotErrorIs(t, err, checkpoint.ErrNone)
	})
}

func openDir(t *testing.T, path string) checkpoint.Store {
	t.Helper()
	store, err := checkpoint.Open(t.Context(), path)
	require.NoError(t, err)
	return store
}

func TestDir(t *testing.T) { testStore(t, openDir(t, t.TempDir())) }

func TestAnImageThatWillNotRestoreFallsBack(t *testing.T) {
	store := openDir(t, t.TempDir())
	w := checkpoint.NewWriter(store, "s", 1)
	w.FullEvery = 15 * time.Second
	play(t, w, 0, 20)
	var offered []string
	var log bytes.Buffer
	unfit := errors.New("unfit")
	err := checkpoint.Restore(t.Context(), store, "s", slog.New(slog.NewTextHandler(&log, nil)), func(image []byte) error {
		offered = append(offered, string(image[2000:]))
		return unfit
	})
	require.ErrorIs(t, err, checkpoint.ErrNone)
	require.ErrorIs(t, err, unfit)
	assert.Equal(t, []string{"second 20", "second 15", "second 10", "second 5", "second 0"}, offered)
	assert.Equal(t, 5, strings.Count(log.String(), "does not restore"))
}

func TestADirIsPrivateAndTidy(t *testing.T) {
	root := filepath.Join(t.TempDir(), "checkpoints")
	store := openDir(t, root)
	w := checkpoint.NewWriter(store, "s", 1)
	play(t, w, 0, 0)
	crashed := filepath.Join(root, "session-s", "0000000001-0000000002.delta.123.partial")
	require.NoError(t, os.WriteFile(crashed, []byte("TW"), 0o600))
	assert.Empty(t, requireLoads(t, store, "s", 0))
	for _, second := range []int{60, 120, 180, 240} {
		play(t, w, second, second)
	}
	assert.NoFileExists(t, crashed)
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		assert.True(t, info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows", path)
		return err
	}))
	require.NoError(t, checkpoint.Remove(t.Context(), store, "s"))
	require.NoError(t, os.Remove(root), "it is empty")
	_, err := checkpoint.Load(t.Context(), store, "s", nil)
	require.ErrorIs(t, err, fs.ErrNotExist, "a store that is gone is not an empty one")
}

func TestBadLocationsAreRefusedWithoutShowingSecrets(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for location, want := range map[string]string{
		file:                                 "the store's directory",
		"ftp://id:hush@localhost":            "a directory or s3://",
		"s3://id:hush%zz@b":                  "must look like s3://",
		"s3://id:hush@b?endpiont=x":          `not "endpiont"`,
		"s3://id:hush@b?endpoint=localhost":  "endpoint must look like",
		"s3://b?endpoint=http://127.0.0.1:0": "set AWS_ACCESS_KEY_ID",
	} {
		_, err := checkpoint.Open(t.Context(), location)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}

// Every release must read this fixture, so it is never rewritten.
func TestVersion1RecordsLoad(t *testing.T) {
	var images []string
	err := checkpoint.Restore(t.Context(), openDir(t, "testdata/version1"), "Match 1", slog.New(slog.DiscardHandler), func(image []byte) error {
		images = append(images, string(image))
		return errors.New("next")
	})
	require.ErrorIs(t, err, checkpoint.ErrNone)
	const ann, bob = "ann stands on the hill with 12 points; ", "bob waits by the east door with 7 points; "
	assert.Equal(t, []string{bob + "cy has joined; " + ann, ann + bob}, images)
}
