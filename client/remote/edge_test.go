package remote_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/clustertest"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/netio/edge/hop"
)

func start(t *testing.T) *clustertest.Cluster {
	t.Parallel()
	return clustertest.Start(t, arena.Game, gateway.Settings{})
}

func dial(t *testing.T, c *clustertest.Cluster, config remote.Config) *remote.Conn {
	config.URL, config.Game, config.Player = c.URL, arena.Game, cmp.Or(config.Player, "ada")
	conn, err := remote.Dial(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func pollUntil(t *testing.T, conn *remote.Conn, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		require.NoError(t, conn.Err())
		require.Less(t, time.Now(), deadline)
		conn.Poll()
	}
}

// play takes some more snapshots, and returns the longest wait for one.
func play(t *testing.T, conn *remote.Conn, snapshots int) (gap time.Duration) {
	t.Helper()
	for range snapshots {
		began, seen := time.Now(), conn.Stats().Snapshots
		pollUntil(t, conn, func() bool { return conn.Stats().Snapshots > seen })
		gap = max(gap, time.Since(began))
	}
	return gap
}

func eachTransport(t *testing.T, test func(*testing.T, *clustertest.Cluster, remote.Config)) {
	t.Parallel()
	for _, over := range []remote.Transport{remote.UDP, remote.WebSocket, remote.WebTransport} {
		t.Run(string(over), func(t *testing.T) { test(t, start(t), remote.Config{Transport: over}) })
	}
}

func TestConnectionOutlivesTwoEdges(t *testing.T) {
	eachTransport(t, func(t *testing.T, c *clustertest.Cluster, config remote.Config) {
		conn := dial(t, c, config)
		play(t, conn, 5)
		me := conn.View().Me()
		for range 2 {
			dead, killed := conn.Edge().EdgeAddr, make(chan struct{})
			go func() {
				defer close(killed)
				c.Kill(dead)
			}()
			t.Log("the longest gap between snapshots:", play(t, conn, 15))
			<-killed
			play(t, conn, 3)
			assert.NotEqual(t, dead, conn.Edge().EdgeAddr)
		}
		assert.Equal(t, me, conn.View().Me())
		assert.Equal(t, config.Transport, conn.Transport())
		assert.Zero(t, conn.Stats().Desyncs)
	})
}

func TestConnectPassesOverAnEdgeThatIsAlreadyDead(t *testing.T) {
	eachTransport(t, func(t *testing.T, c *clustertest.Cluster, config remote.Config) {
		config.URL, config.Game = c.URL, arena.Game
		reply, err := remote.Join(t.Context(), c.URL, remote.JoinRequest{ExperienceID: "arena", PlayerID: "ada"})
		require.NoError(t, err)
		c.Kill(reply.EdgeAddr)
		conn, err := remote.Connect(t.Context(), config, reply)
		require.NoError(t, err)
		play(t, conn, 1)
		assert.NotEqual(t, reply.EdgeAddr, conn.Edge().EdgeAddr)
		assert.NoError(t, conn.Close())
	})
}

func TestASilentSpareDoesNotHoldUpTheNext(t *testing.T) {
	c := start(t)
	reply, err := remote.Join(t.Context(), c.URL, remote.JoinRequest{ExperienceID: "arena", PlayerID: "ada"})
	require.NoError(t, err)
	var waiting atomic.Int32
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		waiting.Add(1)
		defer waiting.Add(-1)
		<-r.Context().Done()
	}))
	defer silent.Close()
	// The next spare lets the client through only while the silent one is still being tried.
	living := reply.SpareEdges[0]
	next := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if waiting.Load() > 0 {
			http.Redirect(w, r, "http"+living.WebSocketURL[len("ws"):], http.StatusTemporaryRedirect)
		}
	}))
	defer next.Close()
	reply.SpareEdges = []remote.Edge{{WebSocketURL: silent.URL}, {WebSocketURL: next.URL}}

	conn, err := remote.Connect(t.Context(), remote.Config{URL: c.URL, Game: arena.Game, Transport: remote.WebSocket}, reply)
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	play(t, conn, 3)
	c.Kill(reply.EdgeAddr)
	pollUntil(t, conn, func() bool { return conn.Edge().WebSocketURL == next.URL })
	play(t, conn, 3)
}

func TestAnEdgesRefusalIsTheConnectionsError(t *testing.T) {
	c := start(t)
	reply, err := remote.Join(t.Context(), c.URL, remote.JoinRequest{ExperienceID: "arena", PlayerID: "ada"})
	require.NoError(t, err)
	reply.RoutingTicket[len(reply.RoutingTicket)-1]++
	conn, err := remote.Connect(t.Context(), remote.Config{URL: c.URL, Game: arena.Game}, reply)
	require.NoError(t, err)
	pollUntil(t, conn, func() bool { return conn.Err() != nil })
	assert.ErrorIs(t, conn.Err(), hop.ErrBadTicket)
	assert.NoError(t, conn.Close())
}

func TestBotsQueueAndPlayThroughEdges(t *testing.T) {
	plan := load.Plan{Game: arena.Game, Experience: "crowd", Bot: client.BotOf(arena.Bot), Players: 40, Duration: time.Second / 2}
	report, err := load.Bots(t.Context(), start(t).URL, plan, nil)
	require.NoError(t, err)
	assert.Equal(t, 40, report.Joined)
	assert.Equal(t, 1, report.Sessions)
	assert.Zero(t, report.Disconnects)
}
