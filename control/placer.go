package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// settleTime is how long after the registry has been lost every game server has written its sessions again.
const settleTime = 2*HeartbeatPeriod + HeartbeatPeriod/2

// The kinds of error that a [Placer] returns, wrapped with their causes.
var (
	ErrInvalid     = errors.New("invalid request")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrUnavailable = errors.New("unavailable")
)

// Error is a refusal: its Kind, and words that name its cause.
type Error struct {
	Kind  error
	Cause string
}

func (e *Error) Error() string { return e.Cause }

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

func refuse(kind error, format string, args ...any) error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

// Config sets up a [Placer]. Registry, Allocator and at least one region and experience are required.
type Config struct {
	Registry    registry.Registry
	Allocator   Allocator
	Regions     []Region
	Experiences []Experience
	// Matchers replace [MatchBySkill], by experience.
	Matchers map[string]Matcher
	// Alone says that the registry lives and dies with every game server, so that it never has to settle.
	Alone bool
	// Now defaults to [time.Now], and Logger to [slog.Default].
	Now    func() time.Time
	Logger *slog.Logger
}

// Placer places players. Any number of them may share a registry. It is safe for concurrent use.
type Placer struct {
	config      Config
	registry    registry.Registry
	now         func() time.Time
	id          string
	experiences map[string]*Experience
	contenders  map[[2]string]chan struct{} // by experience and region: the requests that wait for a new session

	failedAt atomic.Int64
	recent   recent
	failures sync.Map // by experience: the last reason that its tickets could not be served
	opening  sync.Map // by pool: a channel that lets one goroutine open a session
}

// NewPlacer checks a configuration. Tickets are served only while [Placer.Run] runs somewhere.
func NewPlacer(config Config) (*Placer, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	p := &Placer{config: config, registry: config.Registry, now: config.Now, id: newID(), experiences: map[string]*Experience{}}
	p.contenders = map[[2]string]chan struct{}{}
	if p.now == nil {
		p.now = time.Now
	}
	var regions []string
	for _, region := range config.Regions {
		if err := CheckName("region", region.Name); err != nil {
			return nil, err
		}
		if slices.Contains(regions, region.Name) {
			return nil, fmt.Errorf("region %q is listed twice", region.Name)
		}
		regions = append(regions, region.Name)
	}
	for _, declared := range config.Experiences {
		e, err := declared.withDefaults(regions)
		if err != nil {
			return nil, err
		}
		if p.experiences[e.ID] != nil {
			return nil, fmt.Errorf("experience %q is listed twice", e.ID)
		}
		p.experiences[e.ID] = &e
		for _, region := range e.Regions {
			p.contenders[[2]string{e.ID, region}] = make(chan struct{}, max(e.MaxPlayers, minContenders))
		}
	}
	if len(regions) == 0 || len(p.experiences) == 0 {
		return nil, errors.New("placement needs at least one region and one experience")
	}
	return p, nil
}

// Regions returns the regions in which players can be placed.
func (p *Placer) Regions() []Region { return p.config.Regions }

func (p *Placer) experience(id string) (*Experience, error) {
	if e := p.experiences[id]; e != nil {
		return e, nil
	}
	var known []string
	for _, e := range p.config.Experiences[:min(len(p.config.Experiences), 8)] {
		known = append(known, e.ID)
	}
	return nil, refuse(ErrNotFound, "there is no experience %q; there are %q", id, known)
}

// check turns a failure of the registry into a refusal, and starts its time to settle.
func (p *Placer) check(ctx context.Context, err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, ctx.Err()): // one caller's deadline is no outage
		return orRetry(nil)
	}
	if previous := p.failedAt.Swap(p.now().UnixNano()); p.now().UnixNano()-previous > int64(settleTime) {
		p.config.Logger.Error("the registry failed", "error", err)
	}
	return refuse(ErrUnavailable, "the registry is unavailable; try again shortly")
}

// settled refuses while game servers may not yet have told a new or returning
// registry who is seated, since a player could then be given a second seat.
func (p *Placer) settled(ctx context.Context) error {
	if p.config.Alone {
		return nil
	}
	// It is asked every time: a registry can be back, empty, before any call has failed.
	born, err := p.registry.Get(ctx, "born")
	if err == nil && born == "" {
		now := strconv.FormatInt(p.now().UnixNano(), 10)
		born, err = p.registry.Swap(ctx, "born", "", now, 100*365*24*time.Hour)
		born = cmp.Or(born, now)
	}
	if err != nil {
		return p.check(ctx, err)
	}
	since, _ := strconv.ParseInt(born, 10, 64)
	if p.now().UnixNano()-max(since, p.failedAt.Load()) < int64(settleTime) {
		return refuse(ErrUnavailable, "the registry is starting; try again shortly")
	}
	return nil
}

// missing refuses what the registry does not have, unless it may have yet to be told.
func (p *Placer) missing(ctx context.Context, format string, args ...any) error {
	return cmp.Or(p.settled(ctx), refuse(ErrNotFound, format, args...))
}

// Ready reports whether joins can be placed now.
func (p *Placer) Ready(ctx context.Context) error { return p.settled(ctx) }

// version returns the version of an experience's game to place a join in: the one asked for, or else
// the newest in the first of some near regions that runs the game.
func (p *Placer) version(ctx context.Context, e *Experience, asked string, near []choice) (string, error) {
	var regions, running []string
	for _, c := range near {
		regions = append(regions, c.region)
	}
	for _, region := range append(regions, e.Regions...) {
		key := VersionsKey(region, e.Game)
		text, err := p.recent.get(p.now(), key, func() (string, error) { return p.registry.Get(ctx, key) })
		if err != nil {
			return "", p.check(ctx, err)
		}
		var versions []string
		Decode(text, &versions)
		if len(versions) > 0 && (asked == "" || slices.Contains(versions, asked)) {
			return cmp.Or(asked, versions[0]), nil
		}
		running = append(running, versions...)
	}
	switch {
	case len(running) > 0:
		return "", refuse(ErrConflict, "no server runs version %q of %q; the client is of another build", asked, e.Game)
	case asked == "":
		return "", refuse(ErrUnavailable, "no server runs %q yet; try again shortly", e.Game)
	}
	return asked, nil
}

// recent spares the registry questions whose answers seldom change.
type recent struct{ answers sync.Map }

const recentTime = 100 * time.Millisecond

type answer struct {
	text string
	at   time.Time
}

func (r *recent) get(now time.Time, question string, ask func() (string, error)) (string, error) {
	if known, ok := r.answers.Load(question); ok && now.Sub(known.(answer).at) < recentTime {
		return known.(answer).text, nil
	}
	text, err := ask()
	if err == nil {
		r.set(now, question, text)
	}
	return text, err
}

func (r *recent) set(now time.Time, question, text string) {
	r.answers.Store(question, answer{text, now})
}

// forget drops old answers, since a question can hold a version that a client made up.
func (r *recent) forget(now time.Time) {
	for question, known := range r.answers.Range {
		if now.Sub(known.(answer).at) >= recentTime {
			r.answers.CompareAndDelete(question, known)
		}
	}
}
