package control

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// Why a ticket waits.
const (
	ForParty  = "party"  // for the rest of its party to ask
	ForRoom   = "room"   // for a seat
	ForMatch  = "match"  // for others to play with
	ForRegion = "region" // none is within the experience's greatest round trip
)

// Ticket is one player's wait. It lapses if nobody asks after it for [ReservationTime].
type Ticket struct {
	ID         string `json:"id"`
	Experience string `json:"experience"`
	// For says what it first waited for.
	For string `json:"for"`

	Player    Player `json:"player"`
	Version   string `json:"version"`
	Preferred string `json:"preferred,omitempty"`
}

// wantedKey lasts while a ticket's player asks after it. The claim cannot say that, since a dispatcher writes it too.
func wantedKey(ticket string) string { return "ticket:" + ticket }

const isWanted = "wanted"

// Party is players who wait together, or one who waits alone.
type Party struct {
	// ID is empty for a player alone.
	ID      string    `json:"id,omitempty"`
	Players []Player  `json:"players"`
	Since   time.Time `json:"since"`
	Version string    `json:"version"`
	// Tickets holds each player's.
	Tickets []string `json:"tickets"`
}

// line names the list in which an experience's parties wait: for a queue, one
// for all; otherwise one for each region that is best for some.
func (e *Experience) line(region string) string {
	if e.Mode == Queue {
		region = ""
	}
	return "line:{" + e.ID + "/" + region + "}"
}

func (p *Placer) anyWaiting(ctx context.Context, line string) (bool, error) {
	first, err := p.recent.get(p.now(), line, func() (string, error) {
		items, err := p.registry.Items(ctx, line, 1)
		if len(items) == 0 {
			return "", err
		}
		return items[0].ID, err
	})
	return first != "", p.check(ctx, err)
}

// wait gives a claimed player a ticket, and puts its party in line if it is the last of it to ask.
func (p *Placer) wait(ctx context.Context, h *hold, e *Experience, join Join) (Placement, error) {
	ticket := &Ticket{ID: newID(), Experience: e.ID, For: ForRoom, Player: join.Player, Version: join.Version}
	party := Party{Players: []Player{join.Player}, Since: p.now(), Version: join.Version, Tickets: []string{ticket.ID}}
	switch {
	case len(e.rank(party.Players)) == 0:
		ticket.For = ForRegion
	case join.Party != nil:
		// The id covers the whole list, so nobody is in a party that it did not name.
		ticket.For, party.ID = ForParty, digest([]any{e.ID, join.Version, join.Party})
	case e.Mode == Queue:
		ticket.For = ForMatch
	}
	if _, err := p.registry.Swap(ctx, wantedKey(ticket.ID), "", isWanted, ReservationTime); err != nil {
		return Placement{}, p.check(ctx, err)
	}
	if moved, err := p.move(ctx, h, claim{Ticket: ticket, Party: party.ID}); !moved {
		return Placement{}, orRetry(err)
	}
	if whole, err := p.gather(ctx, &party, join); err != nil || !whole {
		return Placement{Ticket: ticket}, err
	}
	choices := e.rank(party.Players)
	if len(choices) == 0 {
		return Placement{Ticket: ticket}, nil
	}
	line := e.line(choices[0].region)
	// Two who are last at once put the same item, and a party that forms again puts another.
	item := registry.Item{ID: digest(slices.Sorted(slices.Values(party.Tickets))), Value: Encode(party)}
	p.recent.set(p.now(), line, item.ID)
	return Placement{Ticket: ticket}, p.check(ctx, p.registry.Put(ctx, line, item))
}

func digest(value any) string {
	sum := sha256.Sum256([]byte(Encode(value)))
	return hex.EncodeToString(sum[:8])
}

func orRetry(err error) error {
	if err == nil {
		return refuse(ErrUnavailable, "placing took too long; try again")
	}
	return err
}

// gather adds the others of a party, and reports whether all have asked.
func (p *Placer) gather(ctx context.Context, party *Party, join Join) (whole bool, err error) {
	for _, other := range join.Party {
		if other == join.Player.ID {
			continue
		}
		h, err := p.read(ctx, other)
		if err != nil || h.Ticket == nil || h.Seat != nil || h.Party != party.ID || party.ID == "" {
			return false, err
		}
		party.Players, party.Tickets = append(party.Players, h.Ticket.Player), append(party.Tickets, h.Ticket.ID)
	}
	return true, nil
}

// Poll returns what has become of a player's ticket, and keeps it from lapsing.
func (p *Placer) Poll(ctx context.Context, player, ticket string) (Placement, error) {
	h, err := p.ticketed(ctx, player, ticket)
	switch {
	case err != nil:
		return Placement{}, err
	case h.Seat != nil:
		return p.Rejoin(ctx, player, h.Seat.ID, time.Time{})
	}
	waiting, err := p.ticketHeld(ctx, h, true)
	if err == nil && waiting == nil {
		err = errNoTicket
	}
	return *orZero(waiting), err
}

// ticketHeld returns the wait that a claim names, with its time extended, or nil if it has lapsed.
func (p *Placer) ticketHeld(ctx context.Context, h *hold, wanted bool) (*Placement, error) {
	ticket := h.Ticket
	if !wanted {
		if found, err := p.registry.Get(ctx, wantedKey(ticket.ID)); found == "" {
			return nil, p.check(ctx, err)
		}
		return nil, refuse(ErrConflict, "the player is waiting for %q; cancel that ticket first", ticket.Experience)
	}
	found, err := p.registry.Swap(ctx, wantedKey(ticket.ID), isWanted, isWanted, ReservationTime)
	if found == "" {
		return nil, p.check(ctx, err)
	}
	if h.Placing == "" {
		_, err = p.move(ctx, h, h.claim)
	}
	return &Placement{Ticket: ticket}, err
}

// Cancel ends a player's wait. The rest of its party wait for it to ask again.
func (p *Placer) Cancel(ctx context.Context, player, ticket string) error {
	for {
		h, err := p.ticketed(ctx, player, ticket)
		switch {
		case err != nil:
			return err
		case h.Seat != nil:
			return refuse(ErrConflict, "the ticket has been placed in session %s; leave that instead", h.Seat.ID)
		case h.Placing == "":
			if moved, err := p.move(ctx, h, claim{}); moved || err != nil {
				return err
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

var errNoTicket = refuse(ErrNotFound, "the ticket has lapsed, been cancelled or been used; join again")

func (p *Placer) ticketed(ctx context.Context, player, ticket string) (*hold, error) {
	h, err := p.read(ctx, player)
	if err == nil && (h.Ticket == nil || h.Ticket.ID != ticket) {
		err = errNoTicket
	}
	return h, err
}
