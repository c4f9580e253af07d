//go:build !js

package browser_test

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/internal/wasm"
	"github.com/tickwire/tickwire/systems"
)

//go:embed testdata/scenes.js
var scenes string

// tab is Chromium, at a path of an arena's server that has no page of its own.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// usher is a player whose arrival teleports the traveller to another session.
var usher = ecs.Options(systems.OnTeleport(func(*ecs.World, systems.Trip, error) {}), ecs.OnJoin(func(w *ecs.World, joined *ecs.Seat) {
	for seat := range w.Seats() {
		if joined.Player() == "guest:usher" && seat.Player() == "guest:traveller" {
			_ = systems.Teleport(w, systems.Destination{Experience: "arena"}, seat) // the scene shows a failure
		}
	}
}))

func buildClient(t testing.TB) fs.FS {
	tooltest.Need(t, "chromium")
	files, err := wasm.Build(t.Context(), wasm.Source{Package: "../../cmd/tickwire", Dirs: []string{"."}}, t.TempDir(), func(int, int) {})
	require.NoError(t, err)
	return files
}

func openTab(t testing.TB, path string, bots int) tab {
	const anyPort = "127.0.0.1:0"
	files := buildClient(t)
	s, err := server.ListenWith(arena.Game.With(usher), server.Config{
		HTTP: anyPort, UDP: anyPort, Admin: anyPort, Logger: slog.New(slog.DiscardHandler),
	}, server.Hooks{
		Site: server.Site{Wasm: func() (fs.FS, error) { return files, nil }},
	})
	require.NoError(t, err)
	var group errgroup.Group
	t.Cleanup(func() { assert.NoError(t, group.Wait()) })
	group.Go(func() error { return s.Run(t.Context()) })
	if bots > 0 {
		group.Go(func() error {
			_, err := load.Bots(t.Context(), s.URL(), load.Plan{Game: arena.Game, Bot: client.BotOf(arena.Bot), Players: bots}, nil)
			return err
		})
	}
	return visit(t, s.URL()+path)
}

func visit(t testing.TB, url string) tab {
	b := tab{t, tooltest.Chromium(t)}
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Navigate(url)))
	eval[chromedp.Void](b, scenes)
	return b
}

func eval[T any](b tab, expression string) T {
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return result
}

func (b tab) play(scene string, words ...string) []string {
	return eval[[]string](b, fmt.Sprintf("scenes.then((all) => all.%s(%q))", scene, strings.Join(words, " ")))
}

func TestModuleInChromium(t *testing.T) {
	b := openTab(t, "/", 0)
	assert.Contains(t, b.play("readTable"), "Health.HP")
	assert.Equal(t, []string{
		"webtransport", "reconnecting", "playing", "back", "same entity", "closed", "replaced by a newer connection of the same player",
	}, b.play("rejoin"))
	assert.Equal(t, []string{"playing"}, b.play("closeUnawares"))
	assert.Equal(t, []string{"timed", "not timed"}, b.play("timeDevice"))
	assert.Equal(t, []string{"websocket"}, b.play("fallBack"))
	assert.Equal(t, []string{"playing", "arrived"}, b.play("teleport"))
}

// BenchmarkFrameInChromium plays beside bots, in real time. An op is a second of animation
// frames. Both figures are CPU time of the page's thread: all of it, and the same for empty frames before joining.
func BenchmarkFrameInChromium(b *testing.B) {
	for _, bots := range []int{9, 99} {
		b.Run(fmt.Sprint("bots=", bots), func(b *testing.B) { benchmarkFrame(b, openTab(b, "/game", bots)) })
	}
}

func benchmarkFrame(b *testing.B, page tab) {
	const frames = 60
	_, err := chromedp.Call(page.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	require.NoError(b, err)
	seconds := func() (taken float64) {
		result, err := chromedp.Call(page.ctx, performance.GetMetrics, struct{}{})
		require.NoError(b, err)
		for _, metric := range result.Metrics {
			if metric.Name == "TaskDuration" {
				taken = metric.Value
			}
		}
		return taken
	}
	start := seconds()
	page.play("idle")
	empty := 1000 * (seconds() - start) / (2 * frames)

	page.play("play")
	eval[float64](page, "playFrames(300)") // while the browser optimizes the wasm
	start, rows := seconds(), 0.0
	for b.Loop() {
		rows += eval[float64](page, fmt.Sprintf("playFrames(%d)", frames))
	}
	b.ReportMetric(1000*(seconds()-start)/float64(b.N*frames), "ms/frame")
	b.ReportMetric(empty, "ms/empty-frame")
	b.ReportMetric(rows/float64(b.N), "entities")
}
