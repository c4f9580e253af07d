package fuzz

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/session/replay"
)

// FuzzTelemetry takes its input both as a batch and, since checksums guard those, as a batch's entries.
func FuzzTelemetry(f *testing.F) {
	file, err := os.ReadFile("../session/replay/testdata/sprint.twtl")
	require.NoError(f, err)
	_, first, _ := replay.ReadBatch(file)
	seed, size, err := replay.ReadBatch(file[first:])
	require.NoError(f, err)
	f.Add(file[first:][:size])
	f.Add(seed.Entries)
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, size, err := replay.ReadBatch(data)
		require.LessOrEqual(t, size, len(data))
		if err != nil {
			batch = seed
			batch.Entries = data
		}
		flags, _ := new(replay.Referee).Judge(batch)
		for _, flag := range flags {
			require.Greater(t, flag.Value, flag.Limit)
		}
	})
}
