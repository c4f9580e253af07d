package server_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
)

// inspectIn opens the inspector as a browser that has been given the token does.
// It returns a function that plays until an expression is true in the page.
func (r *running) inspectIn(tab context.Context) (until func(expression string)) {
	address := strings.Replace(r.AdminURL(), "//", "//me:"+adminToken+"@", 1)
	require.NoError(r.t, chromedp.Do(tab, chromedp.EmulateViewport(1200, 700), chromedp.Navigate(address)))
	return func(expression string) {
		r.t.Helper()
		r.t.Log(expression)
		r.playUntil(func() bool {
			time.Sleep(20 * time.Millisecond)
			met, err := chromedp.Run(tab, chromedp.Evaluate[bool](`{
				const text = (id) => document.getElementById(id).textContent;
				const click = (query) => document.querySelector(query)?.dispatchEvent(new Event("click"));
				Boolean(`+expression+`) }`))
			require.NoError(r.t, err)
			return met
		})
	}
}

func TestTheInspectorInABrowser(t *testing.T) {
	tab := tooltest.Chromium(t)
	require.NoError(t, chromedp.Do(tab)) // it starts before any player can time out

	t.Run("the arena", func(t *testing.T) {
		game := arena.Game.With(ecs.OnStart(func(w *ecs.World) { w.Spawn(arena.Pos{X: 500}) }))
		s := start(t, game, server.Config{AdminToken: adminToken})
		s.playUntil(s.dial(game, "<img src=x>").Joined)
		until := s.inspectIn(tab)

		until(`text("players-table").includes("<img src=x>") && click("#players-table tbody tr")`)
		until(`text("why").includes("The player owns it") && text("values-table").includes("HP")`)
		until(`text("replicas-table").includes("scoreboard") && text("legend").includes("out of range")`)
		until(`click("#entities-table tbody tr") && /^Not sent.*outermost ring ends at 160/.test(text("why"))`)
		until(`text("time-table").includes("arena.move") && text("time-note").includes("of 16.7 ms")`)
		until(`text("bytes-table").includes("packet overhead") && document.querySelector("#time-chart canvas")`)
		until(`document.images.length === 0`)
	})

	t.Run("a game with no position", func(t *testing.T) {
		type Hand struct{ Cards uint8 }
		game := ecs.Define("cards", ecs.Component[Hand](), ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Hand{5})) }))
		s := start(t, game, server.Config{AdminToken: adminToken})
		s.playUntil(s.dial(game, "ann").Joined)
		until := s.inspectIn(tab)

		until(`click("#players-table tbody tr")`)
		until(`!document.getElementById("no-map").hidden && /Cards\s5/.test(text("values-table"))`)
	})
}
