package fleet

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/session"
)

const (
	// emptyGrace keeps a new session open for the reservations that it was opened for.
	emptyGrace = 3 * time.Second
	// claimPeriod is how often the claims of seated players are renewed.
	claimPeriod = control.ReservationTime / 3
	// publishers is how many sessions are published at once.
	publishers = 16
)

// Host is a process's sessions, as its agent drives them.
type Host interface {
	// Open starts a session. Its error is [control.ErrInvalid] if the spec cannot work.
	Open(ctx context.Context, spec control.Spec) error
	// Census returns the sessions that have not ended, by id.
	Census(ctx context.Context) (map[string]session.Census, error)
	// End ends a session.
	End(ctx context.Context, id string) error
	// Evict frees a player's seat, and refuses the tokens that it has been given so far.
	Evict(ctx context.Context, id, player string) error
}

// AgentConfig sets up an [Agent]. Now defaults to [time.Now], and Logger to [slog.Default].
type AgentConfig struct {
	Process  Process
	Host     Host
	Registry registry.Registry
	// OnBusy, if set, is told of the process's first session before any player can join it. The process then
	// retires once it has no session, since Agones never scales away one that has been allocated.
	OnBusy func(context.Context) error
	// OnBeat, if set, is told of each heartbeat that the host answered, whatever the state of the registry.
	OnBeat func(context.Context)
	Now    func() time.Time
	Logger *slog.Logger
}

// Agent speaks for one game server. It is safe for concurrent use.
type Agent struct {
	config  AgentConfig
	retired chan struct{}

	mu       sync.Mutex
	process  Process
	sessions map[string]*hosted
	busy     bool // OnBusy has been told
	failing  bool
	beating  sync.Mutex
}

type hosted struct {
	spec    control.Spec
	opened  time.Time // zero while it opens
	claimed time.Time
	closing bool // the registry has let it go, and the host has yet to
}

// NewAgent returns an agent with no sessions.
func NewAgent(config AgentConfig) *Agent {
	if config.Logger = cmp.Or(config.Logger, slog.Default()); config.Now == nil {
		config.Now = time.Now
	}
	return &Agent{config: config, process: config.Process, sessions: map[string]*hosted{}, retired: make(chan struct{})}
}

// Retired is closed once the process has been retired and has no session left.
func (a *Agent) Retired() <-chan struct{} { return a.retired }

// Start implements [Processes].
func (a *Agent) Start(ctx context.Context, _ string, spec control.Spec) error {
	h := &hosted{spec: spec}
	a.mu.Lock()
	refused := a.process.Retiring || len(a.sessions) >= a.process.Slots || a.sessions[spec.ID] != nil || a.process.Versions[spec.Game] != spec.Version
	first := a.config.OnBusy != nil && !a.busy
	if !refused {
		a.sessions[spec.ID] = h
	}
	a.mu.Unlock()
	if refused {
		return control.ErrNoCapacity
	}
	err := a.config.Host.Open(ctx, spec)
	if err == nil && first {
		err = a.config.OnBusy(ctx)
	}
	if err == nil {
		_, err = a.publish(ctx, h, session.Census{Joinable: true})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.busy = a.busy || first && err == nil
	// A session that failed halfway is left to the heartbeat, which ends it if the host has it.
	h.opened, h.closing = a.config.Now(), err != nil
	if errors.Is(err, control.ErrInvalid) {
		delete(a.sessions, spec.ID)
	}
	return err
}

// Evict implements [Processes].
func (a *Agent) Evict(ctx context.Context, _, session, player string) error {
	a.beating.Lock() // or a census taken before could seat the player again after
	defer a.beating.Unlock()
	return a.config.Host.Evict(ctx, session, player)
}

// Retire implements [Processes].
func (a *Agent) Retire(context.Context, string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.process.Retiring = true
	return nil
}

// Run sends a heartbeat every second until ctx ends, and then takes the process out of the registry.
func (a *Agent) Run(ctx context.Context) {
	every(ctx, control.HeartbeatPeriod, a.Beat)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), control.HeartbeatPeriod)
	defer cancel()
	for _, h := range a.open() {
		_ = withdraw(ctx, a.config.Registry, h.spec.Session) // otherwise it lapses
	}
	_ = a.config.Registry.Drop(ctx, processesList(a.process.Region), a.process.ID)
}

// open returns the sessions that have finished opening.
func (a *Agent) open() (sessions []*hosted) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, h := range a.sessions {
		if !h.opened.IsZero() {
			sessions = append(sessions, h)
		}
	}
	return sessions
}

// Beat is one heartbeat. A host that does not answer sends none.
func (a *Agent) Beat(ctx context.Context) {
	a.beating.Lock()
	defer a.beating.Unlock()
	sessions := a.open()
	census, err := a.config.Host.Census(ctx)
	if err != nil {
		return
	}
	if a.config.OnBeat != nil {
		a.config.OnBeat(ctx)
	}
	var group errgroup.Group
	group.SetLimit(publishers)
	for _, h := range sessions {
		c, live := census[h.spec.ID]
		group.Go(func() error { return a.report(ctx, h, c, live) })
	}
	err = group.Wait()
	process := a.describe(census)
	err = cmp.Or(err, a.config.Registry.Put(ctx, processesList(process.Region), registry.Item{ID: process.ID, Value: control.Encode(process)}))
	if err != nil && !a.failing && !errors.Is(err, context.Canceled) {
		a.config.Logger.Warn("cannot reach the registry; matches go on", "error", err)
	}
	a.failing = err != nil
}

func (a *Agent) report(ctx context.Context, h *hosted, census session.Census, live bool) (err error) {
	if live && !h.closing {
		if h.closing, err = a.publish(ctx, h, census); !h.closing {
			return err
		}
	}
	if live {
		if err := a.config.Host.End(ctx, h.spec.ID); err != nil {
			return err
		}
	}
	a.mu.Lock()
	delete(a.sessions, h.spec.ID)
	a.mu.Unlock()
	return withdraw(ctx, a.config.Registry, h.spec.Session)
}

// publish writes a session to the registry, and reports whether it was empty and has been removed instead.
func (a *Agent) publish(ctx context.Context, h *hosted, census session.Census) (removed bool, err error) {
	r, now := a.config.Registry, a.config.Now()
	report := registry.Report{
		Pool: h.spec.Pool(), Session: h.spec.ID, Record: control.Encode(h.spec.Session), Seats: h.spec.Seats,
		Joinable: census.Joinable, Listed: len(h.spec.Roster) == 0, Until: now.Add(control.Lifetime),
		Seated: census.Seated, Spent: map[string]time.Time{},
		RemoveIfEmpty: !h.opened.IsZero() && now.Sub(h.opened) > emptyGrace,
	}
	for player, expires := range census.Spent {
		report.Spent[player] = time.Unix(0, int64(expires))
	}
	// The route goes first, so that nobody is placed in a session that cannot be found.
	route := control.Route{Session: h.spec.Session, Process: a.config.Process.URL, Paths: a.config.Process.Paths}
	if err := r.Renew(ctx, map[string]string{control.RouteKey(h.spec.ID): control.Encode(route)}, control.Lifetime); err != nil {
		return false, err
	}
	published, err := r.Publish(ctx, now, report)
	if err != nil || published.Removed || !published.New && now.Sub(h.claimed) < claimPeriod {
		return published.Removed, err
	}
	claims, claim := map[string]string{}, control.SeatClaim(h.spec.Session)
	for _, player := range census.Seated {
		claims[control.ClaimKey(player)] = claim
	}
	if h.claimed = now; len(claims) > 0 {
		if err = r.Renew(ctx, claims, control.ReservationTime); err != nil {
			h.claimed = time.Time{}
		}
	}
	return false, err
}

func withdraw(ctx context.Context, r registry.Registry, s control.Session) error {
	route, err := r.Get(ctx, control.RouteKey(s.ID))
	if err == nil {
		_, err = r.Swap(ctx, control.RouteKey(s.ID), route, "", 0)
	}
	return errors.Join(err, r.Remove(ctx, s.Pool(), s.ID))
}

func (a *Agent) describe(census map[string]session.Census) Process {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.process.Beat++
	a.process.Retiring = a.process.Retiring || a.busy && len(a.sessions) == 0
	process := a.process
	for id, h := range a.sessions {
		process.Sessions, process.Players = append(process.Sessions, h.spec.Session), process.Players+len(census[id].Seated)
	}
	if process.Retiring && len(a.sessions) == 0 {
		select {
		case <-a.retired:
		default:
			close(a.retired)
		}
	}
	return process
}
