package control

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Order is a trusted backend's request for a session. Only Experience and Roster are required.
type Order struct {
	Experience string `json:"experienceId"`
	// Region defaults to the first of the experience's that has room.
	Region  string `json:"region,omitempty"`
	Version string `json:"version,omitempty"`
	// Seed defaults to a random one.
	Seed *uint64 `json:"seed,omitempty"`
	// Settings replace those of the experience.
	Settings json.RawMessage `json:"settings,omitempty"`
	Roster   []Member        `json:"roster"`
}

// Create starts a session for a roster. Each player on it gets its seat by
// joining the experience within [ReservationTime], and no other player gets one.
func (p *Placer) Create(ctx context.Context, order Order) (Session, error) {
	e, err := p.experience(order.Experience)
	if err != nil {
		return Session{}, err
	}
	choices, err := e.checkOrder(order)
	if err != nil {
		return Session{}, err
	}
	if err = p.settled(ctx); err != nil {
		return Session{}, err
	}
	if order.Version, err = p.version(ctx, e, order.Version, choices); err != nil {
		return Session{}, err
	}
	spec := e.spec("", order.Version)
	if spec.Roster = order.Roster; order.Seed != nil {
		spec.Seed = *order.Seed
	}
	if order.Settings != nil {
		spec.Settings = order.Settings
	}

	holds, err := p.takeAll(ctx, order.Roster, e)
	var placement Placement
	if err == nil {
		placement, err = p.openRostered(ctx, spec, choices)
	}
	if err == nil {
		return *placement.Session, p.seat(ctx, holds, placement)
	}
	for _, h := range holds {
		p.release(ctx, h, claim{})
	}
	if errors.Is(err, ErrNoCapacity) {
		err = refuse(ErrUnavailable, "no game server has room; try again shortly")
	}
	return Session{}, err
}

func (e *Experience) checkOrder(order Order) (choices []choice, err error) {
	for _, region := range e.Regions {
		if order.Region == "" || order.Region == region {
			choices = append(choices, choice{region: region})
		}
	}
	named := map[string]bool{}
	for _, member := range order.Roster {
		named[member.Player] = true
	}
	switch {
	case len(choices) == 0:
		return nil, refuse(ErrInvalid, "experience %q does not run in region %q", e.ID, order.Region)
	case order.Version != "" && CheckName("version", order.Version) != nil:
		return nil, refuse(ErrInvalid, "%v", CheckName("version", order.Version))
	case len(order.Roster) == 0 || len(order.Roster) > e.MaxPlayers:
		return nil, refuse(ErrInvalid, "the roster must have 1 to %d players", e.MaxPlayers)
	case len(named) < len(order.Roster) || named[""]:
		return nil, refuse(ErrInvalid, "each player on the roster needs a playerId of its own")
	}
	return choices, nil
}

// takeAll claims a roster's players, in order, so that two orders cannot wait for each other.
func (p *Placer) takeAll(ctx context.Context, roster []Member, e *Experience) (holds []*hold, err error) {
	for _, member := range slices.SortedFunc(slices.Values(roster), func(a, b Member) int { return strings.Compare(a.Player, b.Player) }) {
		h := &hold{player: member.Player}
		if standing, err := p.take(ctx, h, e); err != nil {
			return holds, err
		} else if standing != nil {
			return holds, refuse(ErrConflict, "player %q already has a seat or a ticket", member.Player)
		}
		h.Party, holds = member.Party, append(holds, h)
	}
	return holds, nil
}
