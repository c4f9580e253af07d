package server_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
)

// patience bounds waits that take milliseconds on an idle machine.
const patience = 30 * time.Second

const anyPort = "127.0.0.1:0"

func TestMain(m *testing.M) {
	tooltest.SideBySide()
	// gnet starts a pool of workers when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

// running is a server on free loopback ports, and the clients that a test has joined to it.
type running struct {
	*server.Server
	t     *testing.T
	stop  func()
	conns []*remote.Conn
}

func start(t *testing.T, game *ecs.Game, config server.Config, prepare ...func(*server.Server)) *running {
	return startWith(t, game, config, server.Hooks{}, prepare...)
}

func startWith(t *testing.T, game *ecs.Game, config server.Config, hooks server.Hooks, prepare ...func(*server.Server)) *running {
	config.HTTP, config.UDP, config.Admin, config.Logger = anyPort, anyPort, anyPort, slog.New(slog.DiscardHandler)
	s, err := server.ListenWith(game, config, hooks)
	require.NoError(t, err)
	for _, change := range prepare {
		change(s)
	}
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() { result <- s.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		assert.NoError(t, <-result)
	})
	t.Cleanup(stop)
	return &running{Server: s, t: t, stop: stop}
}

func (r *running) dial(game *ecs.Game, player string) *remote.Conn {
	c, err := remote.Dial(r.t.Context(), remote.Config{URL: r.URL(), Game: game, Player: player})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	r.conns = append(r.conns, c)
	return c
}

// seat returns an arena player who has had a snapshot.
func (r *running) seat(player string) *remote.Conn {
	c := r.dial(arena.Game, player)
	r.playUntil(c.Joined)
	return c
}

func (r *running) playUntil(done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		require.True(r.t, time.Now().Before(deadline), "still waiting after %v", patience)
		for _, c := range r.conns {
			c.Poll()
		}
	}
}

func (r *running) join(player string) (remote.JoinReply, error) {
	return remote.Join(r.t.Context(), r.URL(), remote.JoinRequest{ExperienceID: "arena", PlayerID: player})
}

// request takes headers as names and values in turn.
func (r *running) request(method, url, body string, headers ...string) (status int, answer string) {
	request, err := http.NewRequestWithContext(r.t.Context(), method, url, strings.NewReader(body))
	require.NoError(r.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(text)
}

// metric sums the series on /metrics whose names start with prefix.
func (r *running) metric(prefix string) (sum float64) {
	_, page := r.request(http.MethodGet, r.AdminURL()+"/metrics", "")
	require.Contains(r.t, page, prefix)
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(strings.Fields(line)[1], 64)
			require.NoError(r.t, err)
			sum += value
		}
	}
	return sum
}
