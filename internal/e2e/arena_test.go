package e2e_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

const visitor = "<b>visitor</b>"

// Two places on the courtyard's floor, with a few metres of room on every side.
var (
	south = ecs.Vec3{Y: -14, Z: 0.875}
	north = ecs.Vec3{Y: 14, Z: 0.875}
)

func TestChromiumPlaysTheArena(t *testing.T) {
	browserClient := buildClient(t)
	for _, transport := range []string{"webtransport", "websocket"} {
		t.Run(transport, func(t *testing.T) {
			v := visit{t, startMatch(t, browserClient), openTab(t)}
			defer v.page.checkConduct()
			v.joins(transport)
			v.movesAheadOfTheServer()
			v.shootsABot()
			v.chatsMarkup()
			v.returnsFromAHiddenTab()
			v.reconnects()
		})
	}
}

// visit is one person's time in a match.
type visit struct {
	t      *testing.T
	server *match
	page   *tab
}

func (v visit) joins(transport string) {
	v.page.do(
		chromedp.Navigate(v.server.url),
		chromedp.WaitEnabled(chromedp.ID("play")),
		chromedp.SetValue(chromedp.ID("name"), visitor),
		chromedp.SetValue(chromedp.ID("transport"), transport),
		chromedp.SetValue(chromedp.ID("quality"), "low"),
		chromedp.Click(chromedp.ID("play")),
	)
	v.page.until(`document.querySelector("#hud:not([hidden]), #refusal:not(:empty)")`)
	require.Empty(v.t, eval[string](v.page, `document.querySelector("#refusal").textContent`))
	eval[chromedp.Void](v.page, probe)
	assert.Equal(v.t, transport, eval[string](v.page, `probe.game.transport`))
	v.page.until(`probe.text("#players") === "of 4" && probe.text("#health") === "100"`)

	v.page.do(chromedp.MouseClickXY(width/2, height/2))
	v.page.until(`document.pointerLockElement`)
}

// agrees waits until the player stands still, and is drawn where the server has it.
func (v visit) agrees() {
	v.t.Helper()
	until(v.t, "the page and the server to agree on the player's place", func() bool {
		where, _ := v.server.findVisitor()
		return eval[bool](v.page, fmt.Sprintf(`probe.restsAt(%v, %v)`, where.X, where.Y))
	})
}

// steps takes a step, and reports whether it was drawn before the server had confirmed any of it.
func (v visit) steps() (early bool) {
	v.server.place(visitor, south)
	v.agrees()
	eval[chromedp.Void](v.page, `probe.watchStep()`)
	release := v.page.hold("KeyW")
	early = eval[bool](v.page, `probe.drawnEarly`)
	until(v.t, "the server to move the player", func() bool {
		where, _ := v.server.findVisitor()
		return where != south
	})
	release()
	v.agrees()
	return early
}

func (v visit) movesAheadOfTheServer() {
	eval[chromedp.Void](v.page, `probe.slide("#delayMs", 200)`)
	v.page.until(`probe.game.stats().rttMs >= 190`)
	// On a busy machine, one frame may outlast the round trip.
	until(v.t, "a step to be drawn before the server's reply", v.steps)

	v.page.tap("Digit1")
	assert.False(v.t, v.steps(), "with prediction switched off, a step waits for the server")
	v.page.tap("Digit1")
}

func (v visit) shootsABot() {
	_, before := v.server.findVisitor()
	v.page.do(chromedp.MouseEvent(chromedp.MouseMoved, width/2-100, height/2))
	until(v.t, "the mouse to turn the player", func() bool {
		_, aim := v.server.findVisitor()
		return aim.Yaw != before.Yaw
	})

	v.server.place(visitor, south)
	v.agrees()
	_, aim := v.server.findVisitor()
	ahead := aim.Direction().Scale(4)
	v.server.place(dummy, south.Add(ecs.Vec3{X: ahead.X, Y: ahead.Y}))
	v.page.do(chromedp.MouseEvent(chromedp.MousePressed, width/2-100, height/2, chromedp.ButtonLeft))
	v.page.until(fmt.Sprintf(`probe.seen("#feed", %q)`, visitor+"shot"+dummy))
	v.page.do(chromedp.MouseEvent(chromedp.MouseReleased, width/2-100, height/2, chromedp.ButtonLeft))
	v.page.until(`probe.hitMarkers > 0 && probe.text("#points") >= 1 && probe.text("#coins") >= 10`)
}

func (v visit) chatsMarkup() {
	const line = `<img src=x onerror="alert(1)"> &amp; <i>hi</i>`
	v.page.tap("Enter")
	v.page.write(line)
	require.Equal(v.t, line, eval[string](v.page, `document.activeElement.value`))
	until(v.t, "the chat box to close", func() bool { // it keeps a line that it could not send yet
		v.page.tap("Enter")
		return eval[bool](v.page, `document.querySelector("#say").hidden`)
	})
	v.page.until(fmt.Sprintf(`probe.seen("#lines", %q)`, visitor+line))

	release := v.page.hold("Tab")
	v.page.until(fmt.Sprintf(`probe.text("#scoreboard:not([hidden])")?.includes(%q)`, dummy))
	release()
	assert.Zero(v.t, eval[int](v.page, `document.querySelectorAll("img, #lines i, #lines b, #standings b").length`))
}

func (v visit) returnsFromAHiddenTab() {
	const ticksAway = 3 * 60
	seat := eval[int](v.page, `probe.world.seat`)
	other, err := chromedp.CallBrowser(v.page.ctx, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	require.NoError(v.t, err)
	v.page.until(`document.hidden`)
	v.server.place(visitor, north)
	v.server.pass(ticksAway)
	require.False(v.t, eval[bool](v.page, fmt.Sprintf(`probe.restsAt(%v, %v)`, north.X, north.Y)), "a hidden tab draws nothing")

	_, err = chromedp.CallBrowser(v.page.ctx, target.CloseTarget, target.CloseTargetParams(other))
	require.NoError(v.t, err)
	v.page.until(`!document.hidden`)
	v.agrees()
	until(v.t, "prediction to work again", v.steps)
	assert.Equal(v.t, seat, eval[int](v.page, `probe.world.seat`))
	assert.Zero(v.t, eval[int](v.page, `probe.game.stats().desyncs`))
}

func (v visit) reconnects() {
	eval[chromedp.Void](v.page, `probe.game.setLink({loss: 1})`)
	v.page.until(`probe.text("#connection:not([hidden])")?.includes("Reconnecting")`)
	eval[chromedp.Void](v.page, `probe.game.setLink({loss: 0, delayMs: 0})`)
	v.page.until(`probe.text("#connection[hidden]")`)
	v.steps()
}
