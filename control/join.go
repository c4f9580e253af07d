package control

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"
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
	// Again says that the player had this seat already.
	Again bool
	// Ticket is nil if the player never had to wait.
	Ticket *Ticket
}

// Join finds a player a seat, or gives it a ticket. Asked again, it gives the same.
func (p *Placer) Join(ctx context.Context, join Join) (Placement, error) {
	e, err := p.experience(join.Experience)
	if err != nil {
		return Placement{}, err
	}
	if err = join.check(); err != nil {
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
		p.release(ctx, h, claim{})
	}
	return placement, err
}

func orZero[T any](value *T) *T {
	if value == nil {
		return new(T)
	}
	return value
}

func (j *Join) check() error {
	switch {
	case j.Player.ID == "" || slices.Contains(j.Party, ""):
		return refuse(ErrInvalid, "each player needs an id")
	case math.IsNaN(j.Player.Skill) || math.IsInf(j.Player.Skill, 0):
		return refuse(ErrInvalid, "the skill must be a finite number")
	case j.Version != "" && CheckName("version", j.Version) != nil:
		return refuse(ErrInvalid, "%v", CheckName("version", j.Version))
	}
	return nil
}

// checkParty returns the party in order, or nil for a player alone.
func (e *Experience) checkParty(join Join) ([]string, error) {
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
func (p *Placer) take(ctx context.Context, h *hold, e *Experience) (*Placement, error) {
	for {
		var standing *Placement
		var err error
		switch {
		case h.Placing != "":
			err = pause(ctx)
			h.see("")
		case h.Seat != nil:
			if standing, err = p.held(ctx, h, h.Seat.Experience == e.ID); errors.Is(err, errClaimChanged) {
				continue
			}
		case h.Ticket != nil:
			standing, err = p.ticketHeld(ctx, h, h.Ticket.Experience == e.ID)
		}
		if err != nil || standing != nil {
			return standing, err
		}
		if moved, err := p.move(ctx, h, claim{Placing: newID()}); moved || err != nil {
			return nil, err
		}
	}
}

// place seats a claimed player at once if it can, and otherwise has it wait.
func (p *Placer) place(ctx context.Context, h *hold, e *Experience, join Join) (_ Placement, err error) {
	choices := e.rank([]Player{join.Player})
	near := choices
	if join.Party != nil {
		near = nil // all of a party must get the same version
	}
	if join.Version, err = p.version(ctx, e, join.Version, near); err != nil {
		return Placement{}, err
	}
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

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return refuse(ErrUnavailable, "placing took too long; try again")
	case <-time.After(retryPause):
		return nil
	}
}
