package control

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// Arrival is the seat that a teleport has given a player.
type Arrival struct {
	Seat Session `json:"seat"`
	// First is when the first join token for it expires. Later ones only stand in for that, so a teleport gives one stay.
	First time.Time `json:"first"`
}

// Forward moves the claim of a player who was teleported at some time to its destination, and returns its seat there.
// If the destination has ended, closed or lost the reservation, the party is placed in that experience anew, since
// it has no seats to go back to. A repeat gets the same seat, unless the player has left that or was kicked.
func (p *Placer) Forward(ctx context.Context, player, from string, transfer Transfer, decided time.Time) (Placement, Arrival, error) {
	key := fmt.Sprintf("arrival:{%s}:%d:%s", from, decided.UnixMilli(), player)
	arrival := Arrival{Seat: transfer.To}
	h, err := p.read(ctx, player)
	if err != nil {
		return Placement{}, arrival, err
	}
	seen, err := p.registry.Get(ctx, key)
	switch Decode(seen, &arrival); {
	case err != nil:
		return Placement{}, arrival, p.check(ctx, err)
	case h.Placing != "":
		return Placement{}, arrival, orRetry(nil)
	case h.elsewhere(from) && h.elsewhere(transfer.To.ID) && h.elsewhere(arrival.Seat.ID):
		return Placement{}, arrival, refuse(ErrConflict, "the player has joined another session")
	}
	placement, err := p.arrived(ctx, player, arrival)
	if err == nil && placement.Session == nil {
		if placement, err = p.arrive(ctx, player, from, transfer); err == nil {
			arrival = Arrival{*placement.Session, placement.Until}
			err = p.note(ctx, key, seen, Encode(arrival))
		}
	}
	if err != nil {
		return Placement{}, arrival, err
	}
	left := h.Seat
	if moved, err := p.move(ctx, h, claim{Seat: placement.Session, Party: transfer.Party, Placed: newID(), Forwarded: from}); !moved {
		return Placement{}, arrival, orRetry(err)
	}
	if left != nil && left.ID == from {
		_ = p.registry.Vacate(ctx, left.Pool(), from, player) // otherwise its server does
	}
	placement.Party = transfer.Party
	return placement, arrival, nil
}

// arrived returns the seat that a player was given before, or none if it was given none or could not take it.
func (p *Placer) arrived(ctx context.Context, player string, arrival Arrival) (Placement, error) {
	if arrival.First.IsZero() {
		return Placement{}, nil
	}
	if err := cmp.Or(p.settled(ctx), p.restoring(ctx, arrival.Seat)); err != nil {
		return Placement{}, err
	}
	to, until := arrival.Seat, p.now().Add(ReservationTime).Truncate(time.Millisecond)
	placement, err := p.reserve(ctx, registry.Request{Pool: to.Pool(), Session: to.ID, Players: []string{player}, OnlyIfHeld: true, Until: until})
	if placement.Again = placement.Session != nil; placement.Again || err != nil {
		return placement, err
	}
	left, err := p.Departed(ctx, player, to.ID, arrival.First.Add(-ReservationTime))
	if left {
		err = refuse(ErrNotFound, "the player has left the session that it was teleported to")
	}
	return Placement{}, err
}

// arrive reserves a player's seat where its party is going. The first of a party, and any who finds
// that session of no use, reserves for all, and notes the session for the others.
func (p *Placer) arrive(ctx context.Context, player, from string, transfer Transfer) (placement Placement, err error) {
	key, seen, to, players := "detour:"+transfer.Party, "", transfer.To, transfer.Players
	if transfer.Party != "" {
		if seen, err = p.registry.Get(ctx, key); Decode(seen, &to) {
			players = []string{player}
		}
	}
	if err = cmp.Or(p.check(ctx, err), p.settled(ctx), p.restoring(ctx, to)); err != nil {
		return placement, err
	}
	if placement, err = p.reserveIn(ctx, to, players); err == nil && placement.Session == nil {
		placement, err = p.detour(ctx, from, transfer)
	}
	if err == nil && transfer.Party != "" {
		err = p.note(ctx, key, seen, Encode(placement.Session))
	}
	return placement, err
}

func (p *Placer) detour(ctx context.Context, from string, transfer Transfer) (Placement, error) {
	to := transfer.To
	e, err := p.experience(to.Experience)
	if err != nil {
		return Placement{}, err
	}
	origin := Spec{Session: Session{ID: from, Region: to.Region, Version: to.Version}, Game: e.Game}
	placement, err := p.bookExperience(ctx, origin, transfer.Players, e.ID, transfer.Party)
	if placement.Session == nil {
		err = refuse(ErrUnavailable, "the teleport's destination has no room; try again")
	}
	return placement, err
}

// note changes a key from what was seen, and has the request repeated if another has put something else there since.
func (p *Placer) note(ctx context.Context, key, seen, value string) error {
	found, err := p.registry.Swap(ctx, key, seen, value, departedTime)
	if err != nil || found != seen && found != value {
		return orRetry(p.check(ctx, err))
	}
	return nil
}
