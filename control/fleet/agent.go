package fleet

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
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
	hurried chan struct{}

	mu       sync.Mutex
	process  Process
	sessions map[string]*hosted
	busy     atomic.Bool // OnBusy has been told
	failing  bool
	beating  sync.Mutex
}

type hosted struct {
	spec    control.Spec
	tenure  Tenure
	roll    control.Roll
	opened  time.Time // zero while it opens, or is only reserved
	spare   bool      // the slot is reserved for a session that does not run here
	claimed time.Time
	closing bool // the registry has let it go, and the host has yet to
}

// NewAgent returns an agent with no sessions.
func NewAgent(config AgentConfig) *Agent {
	if config.Logger = cmp.Or(config.Logger, slog.Default()); config.Now == nil {
		config.Now = time.Now
	}
	return &Agent{config: config, process: config.Process, sessions: map[string]*hosted{}, retired: make(chan struct{}), hurried: make(chan struct{}, 1)}
}

// Retired is closed once the process has been retired and has no session left.
func (a *Agent) Retired() <-chan struct{} { return a.retired }

// Start implements [Processes].
func (a *Agent) Start(ctx context.Context, _ string, spec control.Spec) error {
	h := &hosted{spec: spec, tenure: Tenure{Epoch: 1}}
	if err := a.admit(h); err != nil {
		return err
	}
	err := a.config.Host.Open(ctx, spec)
	if err == nil {
		err = a.occupy(ctx)
	}
	if err == nil {
		_, err = a.publish(ctx, h, session.Census{Joinable: true})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	// A session that failed halfway is left to the heartbeat, which ends it if the host has it.
	h.opened, h.closing = a.config.Now(), err != nil
	if errors.Is(err, control.ErrInvalid) {
		delete(a.sessions, spec.ID)
	}
	return err
}

// admit gives a session a slot.
func (a *Agent) admit(h *hosted) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := &a.process; p.Retiring || len(a.sessions) >= p.Slots || a.sessions[h.spec.ID] != nil || p.Versions[h.spec.Game] != h.spec.Version {
		return control.ErrNoCapacity
	}
	a.sessions[h.spec.ID] = h
	return nil
}

// occupy tells OnBusy, unless it knows.
func (a *Agent) occupy(ctx context.Context) error {
	if a.config.OnBusy == nil || a.busy.Load() {
		return nil
	}
	err := a.config.OnBusy(ctx)
	a.busy.CompareAndSwap(false, err == nil)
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

// Hurry brings the next heartbeat forward. It never waits.
func (a *Agent) Hurry() {
	select {
	case a.hurried <- struct{}{}:
	default:
	}
}

// Run sends a heartbeat every second until ctx ends, and then takes the
// process out of the registry. Sessions that it still has are left to be restored.
func (a *Agent) Run(ctx context.Context) {
	everyOrWhen(ctx, control.HeartbeatPeriod, a.hurried, a.Beat)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), control.HeartbeatPeriod)
	defer cancel()
	for _, h := range a.open() {
		_ = control.Suspend(ctx, a.config.Registry, a.config.Now(), h.spec.Session, h.tenure.Epoch) // otherwise it lapses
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
