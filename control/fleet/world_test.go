package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/session"
)

const tick = control.DispatchPeriod

var (
	quiet   = slog.New(slog.DiscardHandler)
	errDown = errors.New("down")
)

// world is one region, stepped by one goroutine in virtual time. It is its managers' provider, and their way to its servers.
type world struct {
	tb       testing.TB
	now      time.Time
	ticks    int
	registry *faulty
	pool     fleet.Pool
	managers []*fleet.Manager
	servers  []*server
	byURL    map[string]*server
	matches  map[string]*match
	opened   int

	// What the provider starts.
	slots    int
	version  string
	built    time.Time
	bootTime time.Duration
	booting  []time.Time
	provided int
}

func newWorld(tb testing.TB) *world {
	w := &world{tb: tb, now: time.Unix(1e9, 0), byURL: map[string]*server{}, matches: map[string]*match{}, slots: 1, version: "1", bootTime: 2 * time.Second}
	w.registry = &faulty{Registry: registry.NewMemory(w.clock)}
	return w
}

func (w *world) clock() time.Time { return w.now }

// manage starts a manager. With no provider it does not scale.
func (w *world) manage(p fleet.Provider) *fleet.Manager {
	m := fleet.NewManager(fleet.ManagerConfig{Region: "eu", Registry: w.registry, Processes: reach(w.byURL), Provider: p, Pool: w.pool, Now: w.clock, Logger: quiet})
	w.managers = append(w.managers, m)
	return m
}

// Start implements [fleet.Provider].
func (w *world) Start(_ context.Context, sessions int) (started int, _ error) {
	for ; started < sessions; started += w.slots {
		w.booting, w.provided = append(w.booting, w.now.Add(w.bootTime)), w.provided+1
	}
	return started, nil
}

func (w *world) boot(host string, options ...func(*fleet.AgentConfig)) *server {
	s, id := &server{world: w, matches: map[string]*match{}}, fmt.Sprint("process", len(w.servers))
	config := fleet.AgentConfig{
		Process: fleet.Process{ID: id, URL: id, Region: "eu", Host: host, Slots: w.slots, Versions: map[string]string{"game": w.version}, Built: w.built},
		Host:    s, Registry: w.registry, Now: w.clock, Logger: quiet,
	}
	for _, option := range options {
		option(&config)
	}
	s.agent, w.byURL[id], w.servers = fleet.NewAgent(config), s, append(w.servers, s)
	return s
}

// pass lets time go by. Heartbeats are spread over each second.
func (w *world) pass(d time.Duration) {
	const beatTicks, stepTicks = int(control.HeartbeatPeriod / tick), int(fleet.StepPeriod / tick)
	for range d / tick {
		w.now, w.ticks = w.now.Add(tick), w.ticks+1
		for ; len(w.booting) > 0 && !w.now.Before(w.booting[0]); w.booting = w.booting[1:] {
			w.boot("machine")
		}
		for i := w.ticks % beatTicks; i < len(w.servers); i += beatTicks {
			w.servers[i].beat()
		}
		for i := 0; w.ticks%stepTicks == 0 && i < len(w.managers); i++ {
			w.managers[i].Step(w.tb.Context())
		}
	}
}

func (w *world) spec(version string) control.Spec {
	w.opened++
	return control.Spec{Session: control.Session{ID: fmt.Sprint("session", w.opened), Experience: "arena", Region: "eu", Version: version}, Game: "game", Seats: 4}
}

// play starts a session through an allocator, and seats one player in it.
func (w *world) play(a control.Allocator, version string) *match {
	w.tb.Helper()
	spec := w.spec(version)
	require.NoError(w.tb, a.Allocate(w.tb.Context(), spec))
	w.matches[spec.ID].seated = []string{"player of " + spec.ID}
	return w.matches[spec.ID]
}

func (w *world) routed(m *match) bool {
	route, err := control.Find(w.tb.Context(), w.registry, m.spec.ID)
	require.NoError(w.tb, err)
	return route != nil && route.Serving(w.now)
}

func (w *world) living() []*server {
	return slices.DeleteFunc(slices.Clone(w.servers), func(s *server) bool { return s.gone })
}

// server is a game server whose sessions only count their players.
type server struct {
	world      *world
	agent      *fleet.Agent
	matches    map[string]*match
	gone, hung bool
}

type match struct {
	spec   control.Spec
	server *server
	seated []string
	spent  map[string]time.Duration
	ended  bool
}

func (s *server) beat() {
	select {
	case <-s.agent.Retired():
		if !s.gone {
			ctx, cancel := context.WithCancel(s.world.tb.Context())
			cancel()
			s.agent.Run(ctx) // as it exits
		}
		s.gone = true
	default:
		if !s.gone {
			s.agent.Beat(s.world.tb.Context())
		}
	}
}

// Allocate starts a session here, without a manager.
func (s *server) Allocate(ctx context.Context, spec control.Spec) error {
	return s.agent.Start(ctx, "", spec)
}

func (s *server) Open(_ context.Context, spec control.Spec) error {
	if spec.Settings != nil {
		return &control.Error{Kind: control.ErrInvalid, Cause: "unknown setting"}
	}
	m := &match{spec: spec, server: s, spent: map[string]time.Duration{}}
	s.matches[spec.ID], s.world.matches[spec.ID] = m, m
	return nil
}

func (s *server) Census(context.Context) (map[string]session.Census, error) {
	if s.hung {
		return nil, errDown
	}
	census := map[string]session.Census{}
	for id, m := range s.matches {
		if !m.ended {
			census[id], m.spent = session.Census{Seated: m.seated, Spent: m.spent, Joinable: true}, map[string]time.Duration{}
		}
	}
	return census, nil
}

func (s *server) End(_ context.Context, id string) error {
	s.matches[id].ended = true
	return nil
}

func (s *server) Evict(_ context.Context, id, player string) error {
	s.matches[id].seated = slices.DeleteFunc(s.matches[id].seated, func(p string) bool { return p == player })
	return nil
}

// reach is [fleet.Processes] without a network.
type reach map[string]*server

func (r reach) Start(ctx context.Context, url string, spec control.Spec) error {
	if r[url].gone {
		return &net.OpError{Op: "dial", Err: errDown}
	}
	return r[url].agent.Start(ctx, url, spec)
}

func (r reach) Evict(ctx context.Context, url, id, player string) error {
	return r[url].agent.Evict(ctx, url, id, player)
}

func (r reach) Retire(ctx context.Context, url string) error { return r[url].agent.Retire(ctx, url) }

// faulty is a registry whose heartbeats can fail, and whose contents can be replaced.
type faulty struct {
	registry.Registry
	down bool
}

func (f *faulty) Put(ctx context.Context, list string, item registry.Item) error {
	if f.down {
		return errDown
	}
	return f.Registry.Put(ctx, list, item)
}

func (f *faulty) Items(ctx context.Context, list string, limit int) ([]registry.Item, error) {
	if f.down {
		return nil, errDown
	}
	return f.Registry.Items(ctx, list, limit)
}

func (f *faulty) Get(ctx context.Context, key string) (string, error) {
	if f.down {
		return "", errDown
	}
	return f.Registry.Get(ctx, key)
}

func (f *faulty) Renew(ctx context.Context, values map[string]string, ttl time.Duration) error {
	if f.down {
		return errDown
	}
	return f.Registry.Renew(ctx, values, ttl)
}
