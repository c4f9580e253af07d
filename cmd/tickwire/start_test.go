package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSchemaIsThatOfTheChosenGame(t *testing.T) {
	for _, hosted := range games {
		game, err := hosted.Load("", 1)
		require.NoError(t, err)
		status, stdout, stderr := run(t.Context(), "schema --game "+hosted.Name)
		require.Zero(t, status, stderr)
		var schema struct {
			Hash   string
			Layers []any
		}
		require.NoError(t, json.Unmarshal([]byte(stdout), &schema))
		assert.Equal(t, fmt.Sprintf("%016x", game.Schema()), schema.Hash)
		assert.Len(t, schema.Layers, len(game.Layers()))
		assert.NotContains(t, stdout, "null")
	}
}

func TestDevelopmentBuildMakesAGameOnlyFromACheckout(t *testing.T) {
	_, stdout, _ := run(t.Context(), "version")
	require.Contains(t, stdout, "tickwire (devel), protocol 1, go1.")

	dir := filepath.Join(t.TempDir(), "tag")
	status, _, stderr := run(t.Context(), "new "+dir)
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)development build.*--replace PATH`, stderr)
	assert.NoDirExists(t, dir)

	status, _, stderr = run(t.Context(), "new --replace ../.. "+dir)
	require.Zero(t, status, stderr)
	assert.FileExists(t, filepath.Join(dir, "game.go"))
}
