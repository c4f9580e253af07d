package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/cli"
)

func record(t *testing.T, flags string) (path string) {
	path = filepath.Join(t.TempDir(), "match.twrp")
	bench(t, "--record "+path+" "+flags)
	return path
}

func TestReplayFindsItsGame(t *testing.T) {
	for _, flags := range []string{"--game arena", "--line-of-sight", "--game crowd --seed 9"} {
		status, stdout, stderr := run(t.Context(), "replay --json "+record(t, flags))
		require.Zero(t, status, stderr)
		var report map[string]any
		require.NoError(t, json.Unmarshal([]byte(stdout), &report))
		assert.Subset(t, report, map[string]any{"ok": true, "cut_short": false, "first_tick": 1.0, "ticks_matched": report["last_tick"]})
		assert.Greater(t, report["last_tick"], 120.0)
	}
}

func TestReplayFindsItsTrace(t *testing.T) {
	trace, moved := filepath.Join(t.TempDir(), "a.csv"), filepath.Join(t.TempDir(), "b.csv")
	require.NoError(t, os.WriteFile(trace, []byte("frame,entity,x,y,z,yaw,pitch\n0,1,0,0,0,0,0\n1,1,1,0,0,0,0\n2,1,2,1,0,0,0\n"), 0o600))
	path := record(t, "--game crowd --trace "+trace)
	status, _, stderr := run(t.Context(), "replay "+path)
	require.Zero(t, status, stderr)

	require.NoError(t, os.Rename(trace, moved))
	status, _, stderr = run(t.Context(), "replay "+path)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "give it with --trace")
	status, _, stderr = run(t.Context(), "replay "+path+" --trace "+moved)
	assert.Zero(t, status, stderr)
}

func TestReplayNamesWhatIsWrong(t *testing.T) {
	path := record(t, "")
	with := func(game *ecs.Game) (int, string) {
		var output strings.Builder
		return cli.Run(t.Context(), "tickwire", []string{"replay", "--json", path}, &output, &output, cli.Fixed(game, games[0].Bot)), output.String()
	}
	status, output := with(arena.Game.With(ecs.Server(func(w *ecs.World) {
		if w.Tick() >= 100 {
			ecs.Each(w, func(_ ecs.Entity, h *arena.Health) { h.HP-- })
		}
	})))
	assert.Equal(t, 1, status)
	assert.Contains(t, output, `"difference":{"tick":100,"fields":["Health.HP"]}`)
	assert.Contains(t, output, "tick 100 differs from the recording in Health.HP")
	status, output = with(ecs.Define("other"))
	assert.Equal(t, 1, status)
	assert.Contains(t, output, `game "arena", which this program does not have`)

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, data[:len(data)*2/3], 0o600))
	status, stdout, _ := run(t.Context(), "replay "+path)
	assert.Zero(t, status)
	assert.Contains(t, stdout, "It is cut short after tick")

	data[len(data)*2/3]++
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for line, cause := range map[string]string{
		"replay " + path:                         "it is damaged at byte",
		"replay main.go":                         "it is not a Tickwire recording",
		"replay .":                               "is not a file",
		"replay absent.twrp":                     "absent.twrp",
		"replay --inspect --admin :0 " + path:    "only on a loopback address",
		"bench --record absent/directory/a.twrp": "--record",
	} {
		status, _, stderr := run(t.Context(), line)
		assert.Equal(t, 1, status, line)
		assert.Contains(t, stderr, cause)
	}
}
