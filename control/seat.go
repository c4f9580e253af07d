package control

import (
	"context"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

var errClaimChanged = refuse(ErrConflict, "the player is being placed by another request")

// held returns the seat that a claim names, with its reservation extended, or nil if the player no longer has it.
func (p *Placer) held(ctx context.Context, h *hold, wanted bool) (*Placement, error) {
	session, until := *h.Seat, p.now().Add(ReservationTime).Truncate(time.Millisecond)
	request := registry.Request{Pool: session.Pool(), Session: session.ID, Players: []string{h.player}, OnlyIfHeld: true, Until: p.now()}
	if wanted {
		// The claim must last as long as the reservation does.
		if _, err := p.move(ctx, h, h.claim); err != nil {
			return nil, err
		}
		if h.Seat == nil || *h.Seat != session {
			return nil, errClaimChanged
		}
		request.Until = until
	}
	var reserved Placement
	err := p.restoring(ctx, session)
	if err == nil {
		reserved, err = p.reserve(ctx, request)
	}
	if spokenFor := reserved.Session != nil || !wanted && errors.Is(err, errRestoring); !spokenFor {
		return nil, err
	}
	if !wanted {
		return nil, refuse(ErrConflict, "the player has a seat in session %s of %q; leave that first", session.ID, session.Experience)
	}
	placement := &Placement{Session: &session, Until: until, Party: h.Party, Again: true, Ticket: h.Ticket}
	if h.Ticket != nil {
		placement.Preferred = h.Ticket.Preferred
	}
	return placement, nil
}

// seat turns the claims of players who have been reserved seats into claims on those seats.
func (p *Placer) seat(ctx context.Context, holds []*hold, placement Placement) (err error) {
	for _, h := range holds {
		to := claim{Seat: placement.Session, Party: h.Party, Placed: h.Placing}
		if h.Ticket != nil {
			to.Ticket = new(*h.Ticket)
			to.Ticket.Preferred = placement.Preferred
		}
		moved, failure := p.move(ctx, h, to)
		// The session's server may have claimed the player for this very seat.
		if !moved && (h.Seat == nil || *h.Seat != *placement.Session) {
			_ = p.registry.Vacate(context.WithoutCancel(ctx), placement.Session.Pool(), placement.Session.ID, h.player) // otherwise it lapses
			err = orRetry(failure)
		}
	}
	return err
}

// Leave frees a player's seat in a session, once evict has had its server let the player go.
// A session that is being restored lets the player go when it is back.
func (p *Placer) Leave(ctx context.Context, player, session string, evict func(*Route) error) error {
	route, err := p.Find(ctx, session)
	if err != nil {
		return err
	}
	// The claim is read first, so that it is not freed if the player has taken another seat by then.
	h, err := p.read(ctx, player)
	if err != nil {
		return err
	}
	if route.Serving(p.now()) && evict(route) != nil {
		return refuse(ErrUnavailable, "the session's server did not answer; try again")
	}
	if err := p.Depart(ctx, session, player); err != nil {
		return err
	}
	if err := p.registry.Vacate(ctx, route.Pool(), session, player); err != nil {
		return p.check(ctx, err)
	}
	if h.Seat != nil && h.Seat.ID == session {
		_, err = p.move(ctx, h, claim{})
	}
	return err
}

// Depart notes that players have left a session, so that their resume tokens vouch for no seat there.
func (p *Placer) Depart(ctx context.Context, session string, players ...string) error {
	notes := map[string]string{}
	for _, player := range players {
		notes[departedKey(session, player)] = Encode(p.now())
	}
	return p.check(ctx, p.registry.Renew(ctx, notes, departedTime))
}

// Departed reports whether a player is known to have left a session since some time.
func (p *Placer) Departed(ctx context.Context, player, session string, since time.Time) (bool, error) {
	var departed time.Time
	text, err := p.registry.Get(ctx, departedKey(session, player))
	return Decode(text, &departed) && !departed.Before(since), p.check(ctx, err)
}

// Find returns the route of a session that is live or being restored.
func (p *Placer) Find(ctx context.Context, session string) (*Route, error) {
	route, err := Find(ctx, p.registry, session)
	if err == nil && route == nil {
		return nil, p.missing(ctx, "there is no live session %q", session)
	}
	return route, p.check(ctx, err)
}
