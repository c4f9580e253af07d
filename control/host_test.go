package control_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/session"
)

// host stands in for a game server's sessions.
type host struct {
	mu       sync.Mutex
	sessions map[string]*match
	hung     bool
}

type match struct {
	spec   control.Spec
	seated map[string]bool
	spent  map[string]time.Duration
	closed bool
}

func (h *host) Open(_ context.Context, spec control.Spec) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if strings.Contains(string(spec.Settings), "unknown") {
		return &control.Error{Kind: control.ErrInvalid, Cause: "unknown setting"}
	}
	h.sessions[spec.ID] = &match{spec: spec, seated: map[string]bool{}, spent: map[string]time.Duration{}}
	return nil
}

func (h *host) Census(context.Context) (map[string]session.Census, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.hung {
		return nil, errors.New("hung")
	}
	census := map[string]session.Census{}
	for id, m := range h.sessions {
		census[id] = session.Census{Seated: slices.Collect(maps.Keys(m.seated)), Spent: maps.Clone(m.spent), Joinable: !m.closed}
	}
	return census, nil
}

func (h *host) End(_ context.Context, id string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sessions, id)
	return nil
}

func (h *host) Evict(_ context.Context, id, player string) error {
	h.change(id, func(m *match) { delete(m.seated, player) })
	return nil
}

func (h *host) change(id string, change func(*match)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.sessions[id]; m != nil {
		change(m)
	}
}

func (h *host) hang() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hung = true
}

// agents reaches each agent by its process's URL.
type agents struct{ byURL sync.Map }

func (a *agents) at(url string) *fleet.Agent {
	agent, _ := a.byURL.Load(url)
	return agent.(*fleet.Agent)
}

func (a *agents) Start(ctx context.Context, url string, spec control.Spec) error {
	return a.at(url).Start(ctx, url, spec)
}

func (a *agents) Evict(ctx context.Context, url, id, player string) error {
	return a.at(url).Evict(ctx, url, id, player)
}

func (a *agents) Retire(ctx context.Context, url string) error { return a.at(url).Retire(ctx, url) }

// managers starts each session through the manager of its region.
type managers map[string]*fleet.Manager

func (m managers) Allocate(ctx context.Context, spec control.Spec) error {
	return m[spec.Region].Allocate(ctx, spec)
}
