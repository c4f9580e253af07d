package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/registry"
)

// Match is the parties of one session, by team. An experience without teams has them all in one.
type Match [][]*Party

// Matcher forms matches from parties of one version, which are in the order in
// which they came. It may use each once, and leaves the rest to wait.
type Matcher func(now time.Time, e Experience, waiting []*Party) []Match

// formMatches is a round of a queue.
func (p *Placer) formMatches(ctx context.Context, e *Experience) error {
	waiters, err := p.waiters(ctx, e.line(""))
	if err != nil {
		return err
	}
	byVersion, waiterOf := map[string][]*Party{}, map[*Party]waiter{}
	for _, w := range waiters {
		party := new(w.Party) // the matcher's own, which it may reorder
		party.Players, party.Tickets = slices.Clone(w.Players), slices.Clone(w.Tickets)
		byVersion[w.Version], waiterOf[party] = append(byVersion[w.Version], party), w
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		matches, failure := p.match(e, byVersion[version])
		err = cmp.Or(err, failure)
		full := map[string]bool{}
		for _, match := range matches {
			if failure = p.start(ctx, e, match, waiterOf, full); errors.Is(failure, ErrUnavailable) {
				return failure
			}
			err = cmp.Or(err, failure) // one bad match holds up no other
		}
	}
	return cmp.Or(err, p.audit(ctx, waiters))
}

// match calls an experience's matcher, whose panic must not take a gateway down.
func (p *Placer) match(e *Experience, waiting []*Party) (matches []Match, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the matcher panicked: %v", cause)
		}
	}()
	if own := p.config.Matchers[e.ID]; own != nil {
		return own(p.now(), *e, waiting), nil
	}
	return MatchBySkill(p.now(), *e, waiting), nil
}

// start opens a match's session in the region with the lowest 95th percentile of round trips that has room.
// If none has, its regions are marked full, and the matches behind it that have no other wait too.
func (p *Placer) start(ctx context.Context, e *Experience, match Match, waiterOf map[*Party]waiter, full map[string]bool) error {
	var waiters []waiter
	var players []Player
	var roster []Member
	for team, parties := range match {
		for _, party := range parties {
			w, waits := waiterOf[party]
			if delete(waiterOf, party); !waits {
				return errors.New("the matcher used a party twice, or one that it was not given")
			}
			waiters, players = append(waiters, w), append(players, w.Players...)
			for _, player := range w.Players {
				roster = append(roster, Member{player.ID, w.ID, uint8(min(e.Teams, team+1))})
			}
		}
	}
	if len(players) == 0 || len(players) > e.MaxPlayers || len(match) > max(e.Teams, 1) {
		return fmt.Errorf("the matcher formed a match of %d players in %d teams", len(players), len(match))
	}
	choices := e.rank(players)
	if len(choices) == 0 {
		return errors.New("the matcher formed a match whose players share no region")
	}
	if !slices.ContainsFunc(choices, func(c choice) bool { return !full[c.region] }) {
		return nil
	}
	err := p.serve(ctx, waiters, func([]string) (Placement, error) {
		spec := e.spec("", waiters[0].Version)
		spec.Roster = roster
		return p.openRostered(ctx, spec, choices)
	})
	if !errors.Is(err, ErrNoCapacity) {
		return err
	}
	for _, c := range choices {
		full[c.region] = true
	}
	return nil
}

// openRostered starts a session in the first of some regions that has room, and reserves its roster's seats.
func (p *Placer) openRostered(ctx context.Context, spec Spec, choices []choice) (Placement, error) {
	for i, c := range choices {
		spec.Region = c.region
		if err := p.allocate(ctx, spec); errors.Is(err, ErrNoCapacity) {
			spec.ID = newID() // in case it started after all
			continue
		} else if err != nil {
			return Placement{}, err
		}
		request := registry.Request{Pool: spec.Pool(), Session: spec.ID, Until: p.now().Add(ReservationTime).Truncate(time.Millisecond)}
		for _, member := range spec.Roster {
			request.Players = append(request.Players, member.Player)
		}
		placement, err := p.reserve(ctx, request)
		if placement.Session == nil {
			return placement, orRetry(err)
		}
		if i > 0 {
			placement.Preferred = choices[0].region
		}
		return placement, nil
	}
	return Placement{}, ErrNoCapacity
}
