package control

import (
	"context"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

const (
	// RejoinWait is how long [Placer.Rejoin] waits for a session that is being restored.
	RejoinWait = 2 * time.Second
	rejoinPoll = recentTime / 4
)

var errRestoring = refuse(ErrUnavailable, "the player's session is being restored; try again")

// Rejoin extends a player's hold on its seat in a session, for a new connection.
// If the session is being restored, it returns as soon as that is done, or with
// [ErrUnavailable] after [RejoinWait].
//
// Vouched, unless zero, is a time at which the player is proven to have had the
// seat. It gets back a seat that a restore, or a loss of the registry, has forgotten.
func (p *Placer) Rejoin(ctx context.Context, player, session string, vouched time.Time) (Placement, error) {
	waiting, cancel := context.WithTimeout(ctx, RejoinWait)
	defer cancel()
	for {
		placement, err := p.rejoin(ctx, player, session, vouched)
		if !errors.Is(err, errRestoring) && !errors.Is(err, errClaimChanged) {
			return *orZero(placement), err
		}
		if !p.awaitRoute(waiting, session) {
			return Placement{}, errRestoring
		}
	}
}

// awaitRoute reports whether a session stopped being restored before ctx ended. All who wait for it share their readings.
func (p *Placer) awaitRoute(ctx context.Context, session string) bool {
	for key := routeKey(session); ; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(rejoinPoll):
		}
		text, err := p.recent.get(p.now(), key, func() (string, error) { return p.registry.Get(ctx, key) })
		if route := (Route{}); err == nil && (!Decode(text, &route) || route.Serving(p.now())) {
			return true
		}
	}
}

func (p *Placer) rejoin(ctx context.Context, player, session string, vouched time.Time) (*Placement, error) {
	h, err := p.read(ctx, player)
	switch {
	case err != nil:
		return nil, err
	case h.Seat != nil && h.Seat.ID == session:
		if standing, err := p.held(ctx, h, true); err != nil || standing != nil {
			return standing, err
		}
	case h.Placing != "":
		return nil, errClaimChanged
	}
	if !vouched.IsZero() && !h.elsewhere(session) {
		if placement, err := p.reseat(ctx, h, session, vouched); err != nil || placement != nil {
			return placement, err
		}
	}
	return nil, p.missing(ctx, "the player has no seat in session %q", session)
}

// reseat takes a resume token's word for a seat that the registry does not connect with its player. It returns nil if that seat is gone.
func (p *Placer) reseat(ctx context.Context, h *hold, session string, vouched time.Time) (*Placement, error) {
	route, err := p.Find(ctx, session)
	if err != nil {
		return nil, err
	}
	if !route.Serving(p.now()) {
		return nil, errRestoring
	}
	if left, err := p.Departed(ctx, h.player, session, vouched); left && !h.arriving(session) || err != nil {
		return nil, err
	}
	if err := p.restoring(ctx, route.Session); err != nil {
		return nil, err
	}
	before := h.claim
	if moved, err := p.move(ctx, h, claim{Seat: &route.Session, Party: h.Party, Placed: newID(), Forwarded: h.Forwarded}); err != nil {
		return nil, err
	} else if !moved {
		return nil, errClaimChanged
	}
	// A player who is missing from a checkpoint taken well after its token was signed had lost its seat by then.
	now := p.now()
	forgotten := now.Before(route.Restored.Add(ResumeTime)) && vouched.Add(ReservationTime).After(route.Saved)
	until := now.Add(ReservationTime).Truncate(time.Millisecond)
	placement, err := p.reserve(ctx, registry.Request{Pool: route.Pool(), Session: session, Players: []string{h.player}, OnlyIfHeld: !forgotten, Until: until})
	// The session may make room for such a player even if it is full or closed.
	if placement.Session != nil || forgotten && err == nil {
		return &Placement{Session: &route.Session, Until: until, Party: h.Party, Again: true}, nil
	}
	p.release(ctx, h, before)
	return nil, err
}

// restoring returns errRestoring if a session has a route, but no server says who sits in it.
// It is asked before a seat is, or a server that spoke in between would turn a wait into a refusal.
func (p *Placer) restoring(ctx context.Context, s Session) error {
	route, err := Find(ctx, p.registry, s.ID)
	if route == nil {
		return p.check(ctx, err)
	}
	known, err := p.reserve(ctx, registry.Request{Pool: s.Pool(), Session: s.ID, OnlyIfHeld: true, Until: p.now()})
	if err == nil && (known.Session == nil || !route.Serving(p.now())) {
		return errRestoring
	}
	return err
}
