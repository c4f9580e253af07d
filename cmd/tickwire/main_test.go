package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/internal/cli"
)

func TestMain(m *testing.M) {
	// gnet starts a pool of workers when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

func run(ctx context.Context, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Run(ctx, "tickwire", strings.Fields(line), &out, &errs, games...)
	return status, out.String(), errs.String()
}

func bench(t *testing.T, flags string) (report map[string]any) {
	status, stdout, stderr := run(t.Context(), "bench --json --players 6 --duration 2s --link rtt=20ms..90ms,jitter=5ms,loss=2% "+flags)
	require.Zero(t, status, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	return report
}

func TestBenchReportsEveryKey(t *testing.T) {
	for _, game := range games {
		report := bench(t, "--game "+game.Name)
		assert.Subset(t, report, map[string]any{"joined": 6.0, "sessions": 1.0, "disconnects": 0.0, "desyncs": 0.0})
		for _, key := range []string{"down_bytes_per_client_s", "up_bytes_per_client_s", "down_bytes_peak_s", "bytes_per_update"} {
			assert.Positive(t, report[key], key)
		}
		for _, key := range []string{"tick_us_p50", "tick_us_p99", "allocs_per_tick", "replicate_us", "tiers", "corrections_per_client_min", "hit_agreement"} {
			assert.Contains(t, report, key)
		}
	}
}

func TestBenchRepeatsForASeed(t *testing.T) {
	counts := func(flags string) map[string]any {
		report := bench(t, flags)
		// Times are real, and allocations are counted for the whole process.
		maps.DeleteFunc(report, func(key string, _ any) bool { return strings.Contains(key, "_us") || key == "allocs_per_tick" })
		return report
	}
	for _, game := range games {
		first := counts("--seed 7 --game " + game.Name)
		assert.Equal(t, first, counts("--seed 7 --game "+game.Name))
		assert.NotEqual(t, first, counts("--seed 8 --game "+game.Name))
	}
}

func TestFailureNamesItsCause(t *testing.T) {
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	for _, bad := range []struct {
		line   string
		status int
		cause  string
	}{
		{"play", 2, "unexpected argument play"},
		{"bench --playrs 3", 2, "unknown flag --playrs"},
		{"bench --players many", 2, "--players"},
		{"bench --players 0", 2, "--players is 0"},
		{"bench --duration 0s", 2, "--duration is 0s"},
		{"bench --game chess", 2, "--game"},
		{"bench --link rtt=5", 2, `--link: link setting "rtt=5"`},
		{"bots --url localhost:8080", 2, "--url"},
		{"bots --players 10001 --url " + stranger.URL, 2, "--players is 10001"},
		{"demo --duration=-1s", 2, "--duration is -1s"},
		{"bench --trace moves.csv", 1, `--trace: game "arena" plays no trace`},
		{"bench --game crowd --trace missing.csv", 1, "--trace: open missing.csv"},
		{"bench --game crowd --line-of-sight", 1, `--line-of-sight: game "crowd" has no walls`},
		{"serve --config missing.toml", 1, "the configuration: open missing.toml"},
		{"serve --http 8080 --data " + t.TempDir(), 1, "http: listen tcp: address 8080: missing port"},
		{"bench --players 2 --link loss=100%", 1, "no bot could connect: timed out"},
		{"bots --players 1 --url " + stranger.URL, 1, "is this a Tickwire server?"},
	} {
		status, stdout, stderr := run(t.Context(), bad.line)
		assert.Equal(t, bad.status, status, bad.line)
		assert.Contains(t, stderr, bad.cause)
		assert.Empty(t, stdout, bad.line)
	}
}

func TestHelpRunsNothing(t *testing.T) {
	for _, line := range []string{"", "--help", "demo -h", "serve --help", "bots --help", "bench --help"} {
		status, stdout, stderr := run(t.Context(), line)
		assert.Zero(t, status, line)
		assert.Contains(t, stdout, "Usage: tickwire")
		assert.Empty(t, stderr, line)
	}
}

func TestDemoLeavesOneSeatAndRunsWithoutGo(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", t.TempDir()) // which has no go command
	require.NoError(t, os.WriteFile("small.toml", []byte("seats = 4"), 0o600))
	status, stdout, stderr := run(t.Context(), "demo --config small.toml --duration 200ms")
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, "3 joined in 1 session")
	assert.Contains(t, stdout, "0 disconnects, 0 desyncs")
	assert.Contains(t, stdout, "Inspector: http://127.0.0.1:")
	assert.Contains(t, stderr, "needs the go command")
	assert.NotContains(t, stderr, "\x1b", "only a terminal gets the status line")
}

func TestInterruptIsNoFailure(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, line := range []string{"serve --http 127.0.0.1:0 --udp 127.0.0.1:0 --admin 127.0.0.1:0 --data " + t.TempDir(), "demo", "bench --players 2 --duration 100h"} {
		status, _, stderr := run(interrupted, line)
		assert.Zero(t, status, "%s: %s", line, stderr)
	}
}
