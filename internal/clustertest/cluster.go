// Package clustertest runs a gateway, edges and a game server on loopback, for the clients' tests.
package clustertest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/wire/transport"
)

const anyPort = "127.0.0.1:0"

var (
	secret   = edge.Secret{1}
	tokenKey = transport.Key{2}
	quiet    = slog.New(slog.DiscardHandler)
)

// Cluster has a game server in the region "eu", and edges in "eu", "eu" and "us".
// Its experiences are the game's name, and "crowd", a queue for matches of 40.
type Cluster struct {
	URL string
	// Mux is the gateway's, to which a test may add.
	Mux *http.ServeMux

	edges   []*relay
	running sync.WaitGroup
}

type relay struct {
	*edge.Relay
	front *httptest.Server
}

// Start runs a cluster until the test ends.
func Start(t *testing.T, game *ecs.Game, settings gateway.Settings) *Cluster {
	c, ctx, seats := &Cluster{Mux: http.NewServeMux()}, t.Context(), registry.NewMemory(time.Now)
	front := httptest.NewServer(c.Mux)
	c.URL = front.URL
	t.Cleanup(front.Close)
	t.Cleanup(c.running.Wait)

	server := newServer(t, game)
	agent := fleet.NewAgent(fleet.AgentConfig{Host: server, Registry: seats, Logger: quiet, Process: fleet.Process{
		ID: "server", URL: "server", Region: "eu", Slots: 4, Versions: map[string]string{game.Name(): fmt.Sprintf("%016x", game.Schema())},
	}})
	manager := fleet.NewManager(fleet.ManagerConfig{Region: "eu", Registry: seats, Processes: agent, Logger: quiet})
	placer, err := control.NewPlacer(control.Config{
		Registry: seats, Allocator: manager, Alone: true, Logger: quiet, Regions: []control.Region{{Name: "eu"}, {Name: "us"}},
		Experiences: []control.Experience{
			{ID: game.Name(), MaxRTT: patientRTT},
			{ID: "crowd", Game: game.Name(), Mode: control.Queue, MaxPlayers: 40, MaxRTT: patientRTT},
		},
	})
	require.NoError(t, err)
	g, err := gateway.New(ctx, gateway.Config{
		Settings: settings, Placer: placer, Registry: seats, Processes: agent, TokenKey: tokenKey, SigningKey: [32]byte{3}, Loopback: true,
		RoutingTicket: func(handle string) []byte { return edge.Ticket(secret, handle, time.Now().Add(time.Hour)) },
	})
	require.NoError(t, err)
	g.Route(c.Mux)
	for _, role := range []func(context.Context){server.run, agent.Run, manager.Run, placer.Run} {
		c.running.Go(func() { role(ctx) })
	}
	for _, region := range []string{"eu", "eu", "us"} {
		c.addEdge(t, region, server.socket.Addr(), g.ForEdges())
	}
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		_, err := placer.Create(ctx, control.Order{Experience: "crowd", Roster: []control.Member{{Player: "first"}}})
		assert.NoError(t, err)
	}, 10*time.Second, 50*time.Millisecond, "the game server is known")
	return c
}

// patientRTT keeps a busy machine's pings from making a player wait.
const patientRTT = control.Duration(time.Minute)

func (c *Cluster) addEdge(t *testing.T, region string, server netip.AddrPort, directory http.Handler) {
	r, err := edge.Listen(edge.Config{
		UDP: anyPort, WebTransport: anyPort, Secret: secret, Logger: quiet, Web: web.Config{Origins: []string{c.URL}},
		Resolve: func(context.Context, string) ([]netip.AddrPort, error) { return []netip.AddrPort{server}, nil },
	})
	require.NoError(t, err)
	front := httptest.NewServer(http.HandlerFunc(r.ServeWebSocket))
	t.Cleanup(front.Close)
	c.edges = append(c.edges, &relay{r, front})
	addr, hashes := r.WebTransport()
	report := control.Encode(gateway.EdgeReport{Region: region, BeaconURL: front.URL, Edge: remote.Edge{
		EdgeAddr: r.Addr().String(), WebSocketURL: "ws://" + front.Listener.Addr().String(),
		WebTransportURL: "https://" + addr.String(), CertificateHashes: hashes,
	}})
	beat := func() {
		directory.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/edges", strings.NewReader(report)))
	}
	beat()
	c.running.Go(func() { assert.NoError(t, r.Run(t.Context())) })
	c.running.Go(func() {
		for beats := time.Tick(100 * time.Millisecond); t.Context().Err() == nil; <-beats {
			beat()
		}
	})
}

// Busiest returns the address of the edge that passes on the most packets in the next half second.
func (c *Cluster) Busiest() string {
	before := map[*relay]uint64{}
	for _, r := range c.edges {
		before[r] = r.Stats().PacketsDown
	}
	time.Sleep(time.Second / 2)
	passed := func(r *relay) uint64 { return r.Stats().PacketsDown - before[r] }
	return slices.MaxFunc(c.edges, func(a, b *relay) int { return cmp.Compare(passed(a), passed(b)) }).Addr().String()
}

// Kill closes the edges at some addresses. The gateway goes on offering them.
func (c *Cluster) Kill(addrs ...string) {
	for _, r := range c.edges {
		if slices.Contains(addrs, r.Addr().String()) {
			r.front.Close()
			_ = r.Close()
		}
	}
}
