package cli_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/internal/server"
)

type rules struct{ Ticks uint64 }

// brief returns a game whose matches end after some ticks, and counts them.
func brief(ticks uint64, ended *atomic.Int32) *ecs.Game {
	return ecs.Define("brief", ecs.MatchSettings(rules{ticks}), ecs.Server(func(w *ecs.World) {
		if w.Tick() == ecs.SettingsOf[rules](w).Ticks {
			w.End("time")
			ended.Add(1)
		}
	}))
}

func play(ctx context.Context, game *ecs.Game, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Run(ctx, "brief", strings.Fields(line), &out, &errs, cli.Fixed(game, client.Bot{}))
	return status, out.String(), errs.String()
}

func reportOf(t *testing.T, game *ecs.Game, line string) (report load.Report) {
	status, stdout, stderr := play(t.Context(), game, line+" --json --players 3 --duration 1h")
	require.Zero(t, status, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	assert.Equal(t, 3, report.Joined)
	assert.Zero(t, report.Disconnects)
	return report
}

func TestBenchTakesSettingsAndStopsAtTheMatchsEnd(t *testing.T) {
	game := brief(1<<40, new(atomic.Int32))
	assert.InDelta(t, 1.5, reportOf(t, game, `bench --settings {"Ticks":270}`).Seconds, 0.4, "the warm-up takes 3 s")
	for settings, cause := range map[string]string{
		`{"Tocks":1}`:      `--settings: `,
		`{"Ticks":600}}`:   `--settings: `,
		`{"Ticks":"many"}`: `--settings: `,
		`{"Ticks":60}`:     "the match ended (time) within the warm-up",
	} {
		status, stdout, stderr := play(t.Context(), game, "bench --players 3 --settings "+settings)
		assert.Equal(t, 1, status, "%s: %s", settings, stdout)
		assert.Contains(t, stderr, cause)
	}
}

func TestBotsStopAtTheMatchsEnd(t *testing.T) {
	t.Parallel()
	const anyPort = "127.0.0.1:0"
	game := brief(120, new(atomic.Int32))
	s, err := server.ListenWith(game, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort}, server.Hooks{})
	require.NoError(t, err)
	stopped := make(chan error)
	go func() { stopped <- s.Run(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	reportOf(t, game, "bots --url "+s.URL())
}

func TestABotThatWasKickedDoesNotHideTheMatchsEnd(t *testing.T) {
	game := brief(270, new(atomic.Int32)).With(ecs.Server(func(w *ecs.World) {
		for seat := range w.Seats() {
			if seat.ID() == 1 && w.Tick() == 200 {
				seat.Kick()
			}
		}
	}))
	status, stdout, stderr := play(t.Context(), game, "bench --players 3 --duration 1m")
	require.Zero(t, status, stderr)
	assert.Regexp(t, `for 1\.\d s\n.*1 disconnect`, stdout)
}

func TestADemoGoesOnToTheNextMatch(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // so that no browser client is built
	var ended atomic.Int32
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	game := brief(60, &ended).With(ecs.OnJoin(func(*ecs.World, *ecs.Seat) {
		if ended.Load() == 2 {
			interrupt()
		}
	}))
	status, _, stderr := play(ctx, game, "demo --seats 4")
	assert.Zero(t, status, stderr)
	assert.ErrorIs(t, ctx.Err(), context.Canceled, "bots joined a third match")
}
