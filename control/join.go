package control

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

const (
	// retryPause is how long a join waits for another that holds its player or its pool.
	retryPause = 2 * time.Millisecond
	// MaxParty is the most players who can join together.
	MaxParty = 64
)

// Player is one player who asks to play.
type Player struct {
	// ID is proven by a credential.
	ID    string  `json:"id"`
	Skill float64 `json:"skill,omitempty"`
	RTTs  RTTs    `json:"rtts,omitempty"`
}

// Join is a request to play.
type Join struct {
	Player     Player
	Experience string
	// Version is that of the player's build of the game; if it is empty, the newest is taken.
	Version string
	// Party lists all who are to play together. Each asks for itself, with the same list.
	Party []string
}

// Placement is the answer to a join: a seat, or else a ticket to wait on.
type Placement struct {
	// Session is nil while the player waits.
	Session *Session
	// Until is when the reservation lapses.
	Until time.Time
	// Party is an id that the players of one party share.
	Party string
	// Preferred, if not empty, is the best region for the player, which was full or dead.
	Preferred string
	// Ticket is nil if the player never had to wait.
	Ticket *Ticket
}

// Join finds a player a seat, or gives it a ticket. Asked again, it gives the same.
func (p *Placer) Join(ctx context.Context, join Join) (Placement, error) {
	e, err := p.experience(join.Experience)
	if err != nil {
		return Placement{}, err
	}
	if join.Party, err = e.checkParty(join); err != nil {
		return Placement{}, err
	}
	if err = p.settled(ctx); err != nil {
		return Placement{}, err
	}
	h := &hold{player: join.Player.ID}
	if standing, err := p.take(ctx, h, e); err != nil || standing != nil {
		return *orZero(standing), err
	}
	placement, err := p.place(ctx, h, e, join)
	if err != nil {
		_, _ = p.move(context.WithoutCancel(ctx), h, claim{}) // otherwise it lapses
	}
	return placement, err
}

func orZero[T any](value *T) *T {
	if value == nil {
		return new(T)
	}
	return value
}

// checkParty returns the party in order, or nil for a player alone.
func (e *Experience) checkParty(join Join) ([]string, error) {
	if join.Version != "" && CheckName("version", join.Version) != nil {
		return nil, refuse(ErrInvalid, "%v", CheckName("version", join.Version))
	}
	party := slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(join.Party), join.Player.ID))))
	if limit := min(e.teamSize(), MaxParty); len(party) > limit {
		return nil, refuse(ErrInvalid, "a party of %d is too large for %q, which takes at most %d", len(party), e.ID, limit)
	}
	if len(party) == 1 {
		return nil, nil
	}
	return party, nil
}

// take claims a player for placing. If it has a seat or a ticket for this experience already, that is returned instead.
func (p *Placer) take(ctx context.Context, h *hold, e *Experience) (standing *Placement, err error) {
	for {
		switch {
		case h.Placing != "":
			if err := pause(ctx); err != nil {
				return nil, err
			}
			h.see("")
		case h.Seat != nil:
			if standing, err = p.held(ctx, h, h.Seat.Experience == e.ID); err != nil || standing != nil {
				return standing, err
			}
		case h.Ticket != nil && h.Ticket.Experience == e.ID:
			return &Placement{Ticket: h.Ticket}, nil
		case h.Ticket != nil:
			return nil, refuse(ErrConflict, "the player is waiting for %q; cancel that ticket first", h.Ticket.Experience)
		}
		if moved, err := p.move(ctx, h, claim{Placing: newID()}); moved || err != nil {
			return nil, err
		}
	}
}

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
			return nil, refuse(ErrConflict, "the player is being placed by another request")
		}
		request.Until = until
	}
	switch record, err := p.registry.Reserve(ctx, p.now(), request); {
	case err != nil || record == "":
		return nil, p.check(err)
	case !wanted:
		return nil, refuse(ErrConflict, "the player has a seat in session %s of %q; leave that first", session.ID, session.Experience)
	}
	placement := &Placement{Session: &session, Until: until, Party: h.Party, Ticket: h.Ticket}
	if h.Ticket != nil {
		placement.Preferred = h.Ticket.Preferred
	}
	return placement, nil
}

// place seats a claimed player at once if it can, and otherwise has it wait.
func (p *Placer) place(ctx context.Context, h *hold, e *Experience, join Join) (_ Placement, err error) {
	if join.Version, err = p.version(ctx, e, join.Version); err != nil {
		return Placement{}, err
	}
	choices := e.rank([]Player{join.Player})
	if e.Mode == Queue || join.Party != nil || len(choices) == 0 {
		return p.wait(ctx, h, e, join)
	}
	// Nobody passes those who already wait.
	if waiting, err := p.anyWaiting(ctx, e.line(choices[0].region)); err != nil {
		return Placement{}, err
	} else if waiting {
		return p.wait(ctx, h, e, join)
	}
	placement, err := p.fill(ctx, e, join.Version, choices, []string{h.player})
	if errors.Is(err, ErrNoCapacity) {
		return p.wait(ctx, h, e, join)
	}
	if err == nil {
		err = p.seat(ctx, []*hold{h}, placement)
	}
	return placement, err
}

// seat turns the claims of players who have been reserved seats into claims on those seats.
func (p *Placer) seat(ctx context.Context, holds []*hold, placement Placement) (err error) {
	for _, h := range holds {
		to := claim{Seat: placement.Session, Party: h.Party}
		if h.Ticket != nil {
			to.Ticket = new(*h.Ticket)
			to.Ticket.Preferred = placement.Preferred
		}
		moved, failure := p.move(ctx, h, to)
		if !moved {
			_ = p.registry.Vacate(context.WithoutCancel(ctx), placement.Session.Pool(), placement.Session.ID, h.player) // otherwise it lapses
			err = errors.Join(failure, refuse(ErrUnavailable, "placing took too long; try again"))
		}
	}
	return err
}

// Rejoin extends a player's hold on its seat in a session, for a new connection.
func (p *Placer) Rejoin(ctx context.Context, player, session string) (Placement, error) {
	h, err := p.read(ctx, player)
	var standing *Placement
	if err == nil && h.Seat != nil && h.Seat.ID == session {
		standing, err = p.held(ctx, h, true)
	}
	if err == nil && standing == nil {
		err = refuse(ErrNotFound, "the player has no seat in session %q", session)
	}
	return *orZero(standing), err
}

// Leave frees a player's seat in a session, once evict has had its server let the player go.
func (p *Placer) Leave(ctx context.Context, player, session string, evict func(*Route) error) error {
	route, err := p.Find(ctx, session)
	if err != nil {
		return err
	}
	if err := evict(route); err != nil {
		return refuse(ErrUnavailable, "the session's server did not answer; try again")
	}
	if err := p.registry.Vacate(ctx, route.Pool(), session, player); err != nil {
		return p.check(err)
	}
	h, err := p.read(ctx, player)
	if err == nil && h.Seat != nil && h.Seat.ID == session {
		_, err = p.move(ctx, h, claim{})
	}
	return err
}

// Find returns the route of a live session.
func (p *Placer) Find(ctx context.Context, session string) (*Route, error) {
	route, err := Find(ctx, p.registry, session)
	if err == nil && route == nil {
		return nil, refuse(ErrNotFound, "there is no live session %q", session)
	}
	return route, p.check(err)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return refuse(ErrUnavailable, "placing took too long; try again")
	case <-time.After(retryPause):
		return nil
	}
}
