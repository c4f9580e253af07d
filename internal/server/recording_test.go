package server_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/session/replay"
)

// playBriefly has a player play some ticks, and stops the server.
func playBriefly(r *running) {
	r.seat("ann")
	from := r.metric("tickwire_tick_seconds_count")
	r.playUntil(func() bool { return r.metric("tickwire_tick_seconds_count") > from+20 })
	r.stop()
}

func recordingsIn(t *testing.T, data string) (files []*replay.File) {
	paths, err := filepath.Glob(filepath.Join(data, "replays", "*"))
	require.NoError(t, err)
	for _, path := range paths {
		if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.EqualValues(t, 0o600, info.Mode().Perm())
		}
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, replay.Verify(arena.Game, content))
		file, _ := replay.Open(content)
		files = append(files, file)
	}
	return files
}

func TestARestoredSessionIsRecordedInANewFile(t *testing.T) {
	config := server.Config{Data: t.TempDir(), Record: true}
	playBriefly(start(t, arena.Game, config))
	playBriefly(start(t, arena.Game, config))
	files := recordingsIn(t, config.Data)
	require.Len(t, files, 2)
	assert.Equal(t, files[0].Session, files[1].Session)
	assert.Equal(t, files[0].Last(), files[1].First())
	assert.False(t, files[0].Cut || files[1].Cut)
}

func TestAnExperienceAsksForRecording(t *testing.T) {
	for record, want := range map[bool]int{false: 0, true: 1} {
		config := server.Config{Data: t.TempDir(), Experiences: []control.Experience{{ID: "arena", Record: record}}}
		playBriefly(start(t, arena.Game, config))
		assert.Len(t, recordingsIn(t, config.Data), want)
	}
}

func TestPlayGoesOnWhenRecordingFails(t *testing.T) {
	notADirectory := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notADirectory, nil, 0o600))
	r := start(t, arena.Game, server.Config{Record: true, RecordDir: notADirectory})
	ann := r.seat("ann")
	r.playUntil(func() bool { return r.metric("tickwire_replay_dropped_ticks_total") > 0 })
	assert.NoError(t, ann.Err())
}

func TestRecordingNeedsADirectory(t *testing.T) {
	_, err := server.Listen(arena.Game, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort, Record: true})
	assert.ErrorContains(t, err, "record needs a directory")
}
