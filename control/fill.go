package control

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// openTime is the most that opening a session may take.
const openTime = 3 * time.Second

// minContenders keeps an experience of small sessions from serving its requests a few at a time.
const minContenders = 64

// fill reserves seats for some players: in an open session of any region that is
// within the target, else in a new one there, and only then further away.
func (p *Placer) fill(ctx context.Context, e *Experience, version string, choices []choice, players []string) (Placement, error) {
	request := func(c choice) registry.Request {
		until := p.now().Add(ReservationTime).Truncate(time.Millisecond)
		return registry.Request{Pool: registry.Pool{Experience: e.ID, Region: c.region, Version: version}, Players: players, Until: until}
	}
	for _, c := range choices {
		if c != choices[0] && c.p95 > time.Duration(e.TargetRTT) {
			break
		}
		if placement, err := p.reserve(ctx, request(c)); err != nil || placement.Session != nil {
			return placement, err
		}
	}
	for i, c := range choices {
		placement, err := p.open(ctx, e, request(c))
		if i > 0 {
			placement.Preferred = choices[0].region
		}
		if !errors.Is(err, ErrNoCapacity) {
			return placement, err
		}
	}
	return Placement{}, ErrNoCapacity
}

func (p *Placer) reserve(ctx context.Context, request registry.Request) (Placement, error) {
	record, err := p.registry.Reserve(ctx, p.now(), request)
	if session := new(Session); err == nil && Decode(record, session) {
		return Placement{Session: session, Until: request.Until}, nil
	}
	return Placement{}, p.check(ctx, err)
}

// open starts a session for a request that found none with room. In each pool
// only one request at a time does, across all gateways; the others take seats in that session.
func (p *Placer) open(ctx context.Context, e *Experience, request registry.Request) (Placement, error) {
	// Only a session's worth contend at once. If a whole backlog tried each new session, it would slow the opening of the next, and grow.
	contenders := p.contenders[[2]string{e.ID, request.Pool.Region}]
	select {
	case contenders <- struct{}{}:
		defer func() { <-contenders }()
	case <-ctx.Done():
		return Placement{}, pause(ctx)
	}
	lease := "lease:open:" + request.Pool.Experience + "/" + request.Pool.Region + "/" + request.Pool.Version
	for {
		if placement, err := p.reserve(ctx, request); err != nil || placement.Session != nil {
			return placement, err
		}
		if full, _ := p.recent.get(p.now(), lease, func() (string, error) { return "", nil }); full != "" {
			return Placement{}, ErrNoCapacity
		}
		finished := make(chan struct{})
		other, busy := p.opening.LoadOrStore(lease, finished)
		if busy {
			select {
			case <-other.(chan struct{}):
				continue
			case <-ctx.Done():
				return Placement{}, pause(ctx)
			}
		}
		placement, err := p.openUnderLease(ctx, e, request, lease)
		if errors.Is(err, ErrNoCapacity) {
			p.recent.set(p.now(), lease, "full")
		}
		p.opening.Delete(lease)
		close(finished)
		if err != nil || placement.Session != nil {
			return placement, err
		}
	}
}

// openUnderLease returns no session if the caller should try again.
func (p *Placer) openUnderLease(ctx context.Context, e *Experience, request registry.Request, lease string) (Placement, error) {
	found, err := p.registry.Swap(ctx, lease, "", p.id, openTime+time.Second)
	if err != nil {
		return Placement{}, p.check(ctx, err)
	}
	if found != "" {
		return Placement{}, pause(ctx)
	}
	ctx = context.WithoutCancel(ctx)                                   // others are waiting for this session
	defer func() { _, _ = p.registry.Swap(ctx, lease, p.id, "", 0) }() // otherwise it lapses
	if placement, err := p.reserve(ctx, request); err != nil || placement.Session != nil {
		return placement, err
	}
	spec := e.spec(request.Pool.Region, request.Pool.Version)
	if err := p.allocate(ctx, spec); errors.Is(err, ErrInvalid) {
		return Placement{}, refuse(ErrUnavailable, "%v", err) // the experience is at fault, and not the player
	} else if err != nil {
		return Placement{}, err
	}
	return p.reserve(ctx, request)
}

func (e *Experience) spec(region, version string) Spec {
	spec := Spec{
		Session: Session{ID: newID(), Experience: e.ID, Region: region, Version: version},
		Game:    e.Game, Tier: e.Tier, Seats: e.MaxPlayers, Seed: rand.Uint64(), Standby: e.Standby, Record: e.Record,
	}
	if len(e.Settings) > 0 {
		spec.Settings = json.RawMessage(Encode(e.Settings))
	}
	return spec
}

// allocate counts a region whose fleet cannot be reached as one with no room.
func (p *Placer) allocate(ctx context.Context, spec Spec) error {
	ctx, cancel := context.WithTimeout(ctx, openTime)
	defer cancel()
	err := p.config.Allocator.Allocate(ctx, spec)
	if err == nil || slices.ContainsFunc([]error{ErrNoCapacity, ErrInvalid}, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	p.config.Logger.Warn("cannot open a session", "experience", spec.Experience, "region", spec.Region, "error", err)
	return ErrNoCapacity
}
