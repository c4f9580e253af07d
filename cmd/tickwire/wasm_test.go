package main

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/wasm"
)

func TestBrowserClientIsSmall(t *testing.T) {
	files, err := wasm.Build(t.Context(), wasm.Source{Package: ".", Dirs: []string{"."}}, t.TempDir(), func(int, int) {})
	require.NoError(t, err)
	packed, err := fs.Stat(files, wasm.Module)
	require.NoError(t, err)
	t.Logf("%d bytes gzipped", packed.Size())
	assert.LessOrEqual(t, packed.Size(), int64(1_500_000))
}
