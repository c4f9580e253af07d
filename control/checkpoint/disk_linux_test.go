package checkpoint_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/control/checkpoint"
)

// smallDisk returns a directory, and a function that fills its disk until the one
// that it returns is called. Without the right to mount one, a limit on file size stands in.
func smallDisk(t *testing.T) (root string, fill func() (free func())) {
	root = t.TempDir()
	if err := unix.Mount("tmpfs", root, "tmpfs", 0, "size=128k"); err != nil {
		t.Logf("no tmpfs: %v", err)
		return root, func() func() {
			var limit unix.Rlimit
			require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
			require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 20, Max: limit.Max}))
			return func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)) }
		}
	}
	t.Cleanup(func() { assert.NoError(t, unix.Unmount(root, 0)) })
	return root, func() func() {
		ballast := filepath.Join(root, "ballast")
		require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 256<<10), 0o600), unix.ENOSPC)
		return func() { require.NoError(t, os.Remove(ballast)) }
	}
}

func TestAFullDiskLosesNoCheckpoint(t *testing.T) {
	root, fill := smallDisk(t)
	store := openDir(t, root)
	w := checkpoint.NewWriter(store, "s", 1)
	play(t, w, 0, 10)
	before := names(t, store, "s")
	free := fill()
	failures := []error{writeAt(t, w, 15), writeAt(t, w, 80), writeAt(t, w, 140)}
	free()
	for _, err := range failures {
		require.Error(t, err)
		assert.Regexp(t, "no space left|file too large", err.Error())
	}
	assert.Equal(t, before, names(t, store, "s"))
	assert.Empty(t, requireLoads(t, store, "s", 10))
	play(t, w, 145, 150)
	assert.Empty(t, requireLoads(t, store, "s", 150))
}
