package gateway_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/session"
)

const patience, glance = 20 * time.Second, 10 * time.Millisecond

var (
	quiet       = slog.New(slog.DiscardHandler)
	regions     = []control.Region{{Name: "eu", Latitude: 50, Longitude: 8}, {Name: "us", Latitude: 39, Longitude: -77}}
	experiences = []control.Experience{
		{ID: "arena", Game: "game"},
		{ID: "pair", Game: "game", MaxPlayers: 2},
		{ID: "duel", Game: "game", MaxPlayers: 2, Mode: control.Queue},
	}
)

// cluster is what stands behind gateways: in each region a manager, and an agent whose sessions nobody connects to.
type cluster struct {
	t        testing.TB
	registry registry.Registry
	running  sync.WaitGroup
	managers map[string]*fleet.Manager
	agents   map[string]*fleet.Agent
	hosts    map[string]*host
}

func inMemory(t testing.TB, slots int) *cluster {
	return newCluster(t, registry.NewMemory(time.Now), slots)
}

func newCluster(t testing.TB, r registry.Registry, slots int) *cluster {
	c := &cluster{t: t, registry: r, managers: map[string]*fleet.Manager{}, agents: map[string]*fleet.Agent{}, hosts: map[string]*host{}}
	t.Cleanup(c.running.Wait)
	require.NoError(t, r.Renew(t.Context(), map[string]string{"born": "0"}, time.Hour)) // so that it need not settle
	for _, region := range regions {
		name := region.Name
		process := fleet.Process{ID: name, URL: name, Region: name, Slots: slots, Versions: map[string]string{"game": "1"}, Paths: []string{serverPath}}
		c.hosts[name] = &host{specs: map[string]control.Spec{}}
		c.agents[name] = fleet.NewAgent(fleet.AgentConfig{Process: process, Host: c.hosts[name], Registry: r, Logger: quiet})
		c.managers[name] = fleet.NewManager(fleet.ManagerConfig{Region: name, Registry: r, Processes: c.agents[name], Logger: quiet})
		c.agents[name].Beat(t.Context())
		c.managers[name].Step(t.Context())
		c.run(c.agents[name].Run)
		c.run(c.managers[name].Run)
	}
	return c
}

const serverPath = "192.0.2.99:7000"

func (c *cluster) run(role func(context.Context)) { c.running.Go(func() { role(c.t.Context()) }) }

func (c *cluster) Allocate(ctx context.Context, spec control.Spec) error {
	return c.managers[spec.Region].Allocate(ctx, spec)
}

func (c *cluster) Start(ctx context.Context, url string, spec control.Spec) error {
	return c.agents[url].Start(ctx, url, spec)
}

func (c *cluster) Evict(ctx context.Context, url, id, player string) error {
	return c.agents[url].Evict(ctx, url, id, player)
}

func (c *cluster) Retire(ctx context.Context, url string) error {
	return c.agents[url].Retire(ctx, url)
}

// host stands in for a game server's sessions.
type host struct {
	mu      sync.Mutex
	specs   map[string]control.Spec
	evicted []string
}

func (h *host) Open(_ context.Context, spec control.Spec) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if strings.Contains(string(spec.Settings), "unknown") {
		return &control.Error{Kind: control.ErrInvalid, Cause: "unknown setting"}
	}
	h.specs[spec.ID] = spec
	return nil
}

func (h *host) Census(context.Context) (map[string]session.Census, error) {
	census := map[string]session.Census{}
	for id := range h.sessions() {
		census[id] = session.Census{Joinable: true}
	}
	return census, nil
}

func (h *host) End(_ context.Context, id string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.specs, id)
	return nil
}

func (h *host) Evict(_ context.Context, _, player string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.evicted = append(h.evicted, player)
	return nil
}

func (h *host) sessions() map[string]control.Spec {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.specs)
}

func (h *host) evictions() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.evicted)
}

var sharedSecret = []byte(rand.Text() + rand.Text())
