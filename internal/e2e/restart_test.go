package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

// With these set, the test binary is a server that a test can kill.
const homeVariable, httpVariable = "E2E_SERVER_HOME", "E2E_SERVER_HTTP"

const checkpointEvery = time.Second

func TestMain(m *testing.M) {
	if os.Getenv(homeVariable) == "" {
		m.Run()
		_ = os.RemoveAll(buildDir)
	} else if err := serve(os.Getenv(homeVariable), os.Getenv(httpVariable)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serve prints its URL, and runs until its standard input closes.
func serve(home, address string) error {
	s, err := server.ListenWith(arena.Game, server.Config{
		HTTP: address, UDP: anyPort, Admin: anyPort, Data: filepath.Join(home, "data"),
		Recovery: server.Recovery{CheckpointEvery: control.Duration(checkpointEvery)},
		Identity: gateway.Identity{KeyFile: filepath.Join(home, "key")}, Experiences: []control.Experience{{ID: "cup"}},
	}, server.Hooks{
		Site: server.Site{Page: arena.Page, Wasm: func() (fs.FS, error) { return os.DirFS(filepath.Join(home, "wasm")), nil }},
	})
	if err != nil {
		return err
	}
	fmt.Println(s.URL())
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return s.Run(ctx)
}

func startProcess(t *testing.T, home, address string) (url string, kill func()) {
	self, err := os.Executable()
	require.NoError(t, err)
	process := exec.Command(self)
	process.Env, process.Stderr = append(os.Environ(), homeVariable+"="+home, httpVariable+"="+address), t.Output()
	_, err = process.StdinPipe()
	require.NoError(t, err)
	output, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	kill = func() { _, _ = process.Process.Kill(), process.Wait() }
	t.Cleanup(kill)
	url, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(url), kill
}

// The server comes back with other UDP ports and another certificate. One of the Go clients joins just before its death.
func TestChromiumAndGoReturnToAKilledServer(t *testing.T) {
	t.Parallel()
	home, key := t.TempDir(), []byte(strings.Repeat("k", 32))
	require.NoError(t, os.CopyFS(filepath.Join(home, "wasm"), buildClient(t)))
	require.NoError(t, os.WriteFile(filepath.Join(home, "key"), key, 0o600))
	credential, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}).SignedString(key)
	require.NoError(t, err)
	url, kill := startProcess(t, home, anyPort)

	var conns []*remote.Conn
	all := func(what string, holds func(*remote.Conn) bool) {
		until(t, what, func() bool {
			done := true
			for _, conn := range conns {
				conn.Poll()
				require.NoError(t, conn.Err())
				done = done && holds(conn)
			}
			return done
		})
	}
	join := func(over remote.Transport) {
		conn, err := remote.Dial(t.Context(), remote.Config{URL: url, Game: arena.Game, Experience: "cup", Player: string(over), Transport: over})
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		conns = append(conns, conn)
		all("a first snapshot", (*remote.Conn).Joined)
	}

	page := openTab(t)
	page.do(
		chromedp.Navigate(url+"/#experience=cup&credential="+credential), chromedp.WaitEnabled(chromedp.ID("play")),
		chromedp.SetValue(chromedp.ID("quality"), "low"), chromedp.Click(chromedp.ID("play")),
	)
	page.until(`document.querySelector("#hud:not([hidden])")`)
	eval[chromedp.Void](page, probe)
	page.until(`probe.text("#health") === "100"`)
	assert.Empty(t, eval[string](page, `location.hash`))
	const place = `[probe.game.placement.sessionId, probe.world.seat, probe.game.frame().me].join()`
	before := eval[string](page, place)
	join(remote.UDP)
	join(remote.WebSocket)
	saved := time.Now().Add(checkpointEvery * 3 / 2)
	all("a checkpoint", func(*remote.Conn) bool { return time.Now().After(saved) })
	me := conns[0].View().Me()
	join(remote.WebTransport)

	kill()
	page.until(`probe.text("#connection:not([hidden])")?.includes("Reconnecting")`)
	startProcess(t, home, strings.TrimPrefix(url, "http://"))
	all("a resume", func(c *remote.Conn) bool {
		return c.Stats().Resumes > 0 && c.State() == client.Playing && c.View().Me() != 0
	})
	assert.Equal(t, me, conns[0].View().Me())
	page.until(`probe.text("#connection[hidden]") && probe.game.stats().resumes > 0 && probe.text("#players") === "of 4"`)
	assert.Equal(t, before, eval[string](page, place))
	assert.Zero(t, eval[int](page, `probe.game.stats().desyncs`))
}
