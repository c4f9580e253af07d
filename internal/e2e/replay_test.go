package e2e_test

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/inspect"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestChromiumShowsAReplay(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	m := sessiontest.New(t, arena.Game, sessiontest.Config{Seats: 4})
	recording := m.Record()
	for range 4 {
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(15 * time.Second)
	file, err := replay.Open(recording.Stop())
	require.NoError(t, err)
	mux, url := http.NewServeMux(), make(chan string, 1)
	require.NoError(t, inspect.RouteReplay(mux, arena.Game, file, &replay.Difference{Tick: 450, Fields: []string{"Pos.X"}}))
	go func() {
		defer close(url)
		assert.NoError(t, server.ServePage(t.Context(), "127.0.0.1:0", slog.Default(), mux, func(ready string) { url <- ready }))
	}()
	t.Cleanup(func() { <-url })

	shows := func(tick string) { b.until(`document.getElementById("status").textContent === "tick ` + tick + `"`) }
	click := func(id string) { eval[bool](b, `document.getElementById("`+id+`").click(), true`) }
	b.do(chromedp.Navigate(<-url + "/#tick=700&player=p2"))
	shows("700")
	b.until(`document.getElementById("values-table").textContent.includes("RifleReady")`)
	click("back")
	shows("699")
	click("difference")
	shows("450")
	eval[bool](b, `{ const seek = document.getElementById("seek"); seek.value = 120; seek.dispatchEvent(new Event("input")) }`)
	shows("120")
	eval[bool](b, `document.getElementById("speed").value = "16", true`)
	click("play")
	shows("900")
	b.until(`location.hash.includes("tick=900")`)
	b.checkConduct()
}
