package server

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/shelf"
	"github.com/tickwire/tickwire/session/replay"
)

func TestALongRecordingKeepsToItsShelf(t *testing.T) {
	const limit, ticks = 16 << 10, 120 * 60
	game := ecs.Define("dice", ecs.Server(func(w *ecs.World) { w.Rand().Uint32() }))
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.txt"), make([]byte, 2*limit), 0o600))
	w, writer := ecs.NewWorld(game, ecs.Settings{}), &reel{shelf: shelf.New(dir, recordingSuffix, limit), log: slog.New(slog.DiscardHandler)}
	recorder := replay.Record(w, replay.Options{KeyframeEvery: 5 * time.Second, Sink: writer.write})
	writer.header = recorder.Header()
	writer.header.Session = "../a/b"
	for range ticks {
		w.Step()
	}
	recorder.Close()
	writer.finish()
	assert.Zero(t, recorder.DroppedTicks())

	assert.FileExists(t, filepath.Join(dir, "notes.txt"))
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+recordingSuffix))
	total, first, last := 0, uint64(ticks), uint64(0)
	for _, path := range paths {
		assert.Contains(t, strings.Split(filepath.Base(path), "-"), "___a_b")
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, replay.Verify(game, content))
		file, _ := replay.Open(content)
		total, first, last = total+len(content), min(first, file.First()), max(last, file.Last())
	}
	assert.Greater(t, len(paths), 3)
	assert.LessOrEqual(t, total, limit)
	assert.Positive(t, first, "the oldest are gone")
	assert.EqualValues(t, ticks, last)
}
