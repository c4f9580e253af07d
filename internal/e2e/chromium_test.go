// Package e2e_test plays the arena's page in Chromium, against a real server on loopback.
package e2e_test

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tooltest"
)

// patience bounds waits that take under a second on an idle machine.
const patience = time.Minute

// The window is small, since it is drawn without a GPU.
const width, height = 800, 600

//go:embed testdata/probe.js
var probe string

// tab is the one tab of a fresh Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu        sync.Mutex
	errors    []string
	addresses []string
}

func openTab(t *testing.T) *tab {
	ctx := tooltest.Chromium(t,
		chromedp.WindowSize(width, height),
		chromedp.Flag("force-device-scale-factor", "0.5"),
		chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL in software
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// A hidden tab is throttled, as it is for a person.
		chromedp.Flag("disable-background-timer-throttling", false),
		chromedp.Flag("disable-backgrounding-occluded-windows", false),
	)
	b := &tab{t: t, ctx: ctx}
	require.NoError(t, chromedp.Listen(ctx, b.note))
	require.NoError(t, chromedp.Do(ctx))
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.addresses = append(b.addresses, e.Request.URL)
	case *network.EventWebSocketCreated:
		b.addresses = append(b.addresses, e.URL)
	case *network.EventWebTransportCreated:
		b.addresses = append(b.addresses, e.URL)
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" {
			b.errors = append(b.errors, fmt.Sprintf("%s%s", e.Args[0].Value, e.Args[0].Description))
		}
	case *log.EventEntryAdded: // such as a missing file, or what the content policy blocked
		if e.Entry.Level == "error" {
			b.errors = append(b.errors, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

// checkConduct fails the test if the page has logged an error, or has asked anything of another host.
func (b *tab) checkConduct() {
	b.mu.Lock()
	defer b.mu.Unlock()
	assert.Empty(b.t, b.errors)
	assert.NotEmpty(b.t, b.addresses)
	for _, address := range b.addresses {
		parsed, err := url.Parse(address)
		require.NoError(b.t, err)
		assert.Equal(b.t, "127.0.0.1", parsed.Hostname(), address)
	}
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// until waits for an expression to hold in the page.
func (b *tab) until(expression string) {
	b.t.Helper()
	until(b.t, expression, func() bool { return eval[bool](b, "Boolean("+expression+")") })
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "after %v, still waiting for: %s", patience, what)
	}
}

// hold presses a key, such as "KeyW", and returns a function that lets it go.
func (b *tab) hold(code string) (release func()) {
	send := func(kind input.DispatchKeyEventType) {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code, Key: code})
		require.NoError(b.t, err)
	}
	send(input.DispatchKeyEventTypeRawKeyDown)
	return func() { send(input.DispatchKeyEventTypeKeyUp) }
}

func (b *tab) tap(code string) { b.hold(code)() }

// write types into whatever has the focus.
func (b *tab) write(text string) {
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}
