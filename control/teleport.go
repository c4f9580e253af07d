package control

import (
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// Transfer is where teleported players go.
type Transfer struct {
	To      Session  `json:"to"`
	Players []string `json:"players"`
	// Party is an id that those who go together share.
	Party string `json:"party,omitempty"`
}

// Book reserves seats in one session for all of some players of another, or for none.
// That session is the one named, or else one of the experience, near the players' own.
// The players keep their claims until each follows, with [Placer.Forward].
func (p *Placer) Book(ctx context.Context, from Spec, players []string, experience, session string) (transfer Transfer, err error) {
	if err = p.settled(ctx); err != nil {
		return transfer, err
	}
	if transfer.Players = players; len(players) > 1 {
		transfer.Party = newID()
	}
	var placement Placement
	if session != "" {
		placement, err = p.bookSession(ctx, from, players, session)
	} else {
		placement, err = p.bookExperience(ctx, from, players, experience, transfer.Party)
	}
	if err != nil {
		return transfer, err
	}
	if placement.Session == nil {
		return transfer, refuse(ErrConflict, "the destination is closed, or has no room for %d more", len(players))
	}
	transfer.To = *placement.Session
	return transfer, nil
}

func (p *Placer) bookSession(ctx context.Context, from Spec, players []string, session string) (Placement, error) {
	if err := CheckName("the destination's session", session); err != nil {
		return Placement{}, refuse(ErrInvalid, "%v", err)
	}
	route, err := p.Find(ctx, session)
	switch {
	case err != nil:
		return Placement{}, err
	case session == from.ID:
		return Placement{}, refuse(ErrInvalid, "the destination is the players' own session")
	case route.Version != from.Version:
		return Placement{}, refuse(ErrConflict, "session %s runs another game or build", session)
	case !route.Serving(p.now()):
		return Placement{}, refuse(ErrUnavailable, "session %s is being restored; try again", session)
	}
	return p.reserveIn(ctx, route.Session, players)
}

func (p *Placer) reserveIn(ctx context.Context, s Session, players []string) (Placement, error) {
	return p.reserve(ctx, registry.Request{Pool: s.Pool(), Session: s.ID, Players: players, Until: p.now().Add(ReservationTime).Truncate(time.Millisecond)})
}

func (p *Placer) bookExperience(ctx context.Context, from Spec, players []string, experience, party string) (Placement, error) {
	e, err := p.experience(experience)
	switch {
	case err != nil:
		return Placement{}, err
	case e.Game != from.Game:
		return Placement{}, refuse(ErrInvalid, "experience %q runs game %q, which these players' clients are not", e.ID, e.Game)
	case len(players) > e.MaxPlayers:
		return Placement{}, refuse(ErrInvalid, "a party of %d is too large for %q, which takes at most %d", len(players), e.ID, e.MaxPlayers)
	}
	choices, spec := e.near(from.Region), e.spec("", from.Version)
	if e.Mode == Queue { // its sessions take nobody after they open
		for _, player := range players {
			spec.Roster = append(spec.Roster, Member{Player: player, Party: party})
		}
		return p.openRostered(ctx, spec, choices)
	}
	placement, err := p.fill(ctx, e, from.Version, choices, players)
	if err != nil || placement.Session.ID != from.ID {
		return placement, err
	}
	spec.Region = from.Region
	if err = p.allocate(ctx, spec); err != nil {
		return Placement{}, err
	}
	return p.reserveIn(ctx, spec.Session, players)
}

// near returns one region if the experience runs there, and otherwise all that it does.
func (e *Experience) near(region string) (choices []choice) {
	if slices.Contains(e.Regions, region) {
		return []choice{{region: region}}
	}
	for _, other := range e.Regions {
		choices = append(choices, choice{region: other})
	}
	return choices
}
