package control_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

func TestEachPurposeAndClusterHasItsOwnSecret(t *testing.T) {
	seen := map[control.Secret]bool{}
	for _, root := range []control.Secret{control.NewSecret(), control.NewSecret()} {
		seen[root] = true
		for _, purpose := range []string{control.ForJoinTokens, control.ForPasses, control.ForInternal, control.ForBackend, control.ForEdges} {
			seen[root.Derive(purpose)] = true
			seen[root.Derive(purpose)] = true // and the same each time
		}
	}
	assert.Len(t, seen, 12)
}

func TestProcessesThatStartTogetherAgreeOnOnePrivateSecret(t *testing.T) {
	dir := t.TempDir()
	path, secrets := filepath.Join(dir, "secret"), make([]control.Secret, 8)
	var starting sync.WaitGroup
	for i := range secrets {
		starting.Go(func() {
			var err error
			secrets[i], err = control.EnsureSecret(path, control.NewSecret())
			assert.NoError(t, err)
		})
	}
	starting.Wait()
	written, err := control.ReadSecret(path)
	require.NoError(t, err)
	assert.NotZero(t, written)
	for _, secret := range secrets {
		assert.Equal(t, written, secret)
	}
	files, _ := os.ReadDir(dir)
	require.Len(t, files, 1, "no draft is left")
	info, err := files[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestADamagedSecretIsRefusedAndNeitherShownNorReplaced(t *testing.T) {
	path, digits := filepath.Join(t.TempDir(), "secret"), control.NewSecret().Hex()
	for _, text := range []string{"", digits[:62], digits + "00", digits[:63] + "x"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := control.EnsureSecret(path, control.NewSecret())
		require.ErrorContains(t, err, "64 hexadecimal digits")
		assert.NotContains(t, err.Error(), digits[:16])
		kept, _ := os.ReadFile(path)
		assert.Equal(t, text, string(kept))
	}
}
