//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
)

const serverConfig = `
http = %q
udp = "127.0.0.1:0"
admin = "127.0.0.1:0"
data = %q
checkpoint_every = "100ms"

[[experience]]
id = "royale"
settings = { SquadSize = 2, LobbySeconds = 1, StormSeconds = 6 }
`

// TestMain makes the test's binary the game's, when a test starts it with a command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		main()
	}
	m.Run()
}

func TestOneResultAcrossAKillAndARestart(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	url, dir := "http://"+free.Addr().String(), t.TempDir()
	config := filepath.Join(dir, "tickwire.toml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, serverConfig, free.Addr(), filepath.Join(dir, "data")), 0o600))
	backendURL, deliveries := backend(t)

	var players []*remote.Conn
	playUntil := func(what string, done func() bool) {
		for limit := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
			require.True(t, time.Now().Before(limit), "waiting for %s", what)
			for _, player := range players {
				player.Poll()
			}
		}
	}
	everyone := func(is func(*remote.Conn) bool) func() bool {
		return func() bool { return !slices.ContainsFunc(players, func(p *remote.Conn) bool { return !is(p) }) }
	}
	serve := func() *exec.Cmd {
		server := exec.CommandContext(t.Context(), os.Args[0], "serve", "--config", config)
		server.Env, server.Stderr = append(os.Environ(), "ROYALE_BACKEND="+backendURL), t.Output()
		require.NoError(t, server.Start())
		t.Cleanup(func() { _ = server.Wait() })
		playUntil("the server", func() bool {
			response, err := http.Get(url + "/healthz")
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
		return server
	}
	stop := func(server *exec.Cmd, signal syscall.Signal) error {
		require.NoError(t, server.Process.Signal(signal))
		return server.Wait()
	}

	server := serve()
	for i := range 4 {
		player, err := remote.Dial(t.Context(), remote.Config{URL: url, Game: Game, Player: fmt.Sprint(i), Bot: client.BotOf(bot)})
		require.NoError(t, err)
		t.Cleanup(func() { _ = player.Close() })
		players = append(players, player)
	}
	playUntil("the fight", everyone(func(p *remote.Conn) bool {
		status, _ := client.ReplicaOf[Status](p.Client, "status")
		return status.Fighting
	}))

	require.Error(t, stop(server, syscall.SIGKILL))
	server = serve()
	playUntil("the first resume", everyone(func(p *remote.Conn) bool { return p.Stats().Resumes >= 1 }))

	require.NoError(t, stop(server, syscall.SIGTERM))
	server = serve()
	playUntil("the second resume", everyone(func(p *remote.Conn) bool { return p.Stats().Resumes >= 2 }))

	playUntil("the end", everyone(func(p *remote.Conn) bool { return p.Outcome() != "" }))
	playUntil("the result", func() bool { return len(deliveries) > 0 })
	require.NoError(t, stop(server, syscall.SIGTERM))
	require.Len(t, deliveries, 1)
	got := <-deliveries
	assert.Equal(t, players[0].SessionID+"/result", got.key)
	for _, player := range players {
		assert.Equal(t, got.announcement(), player.Outcome())
		assert.Zero(t, player.Stats().Desyncs)
	}
}
