package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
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
	for i := range waiters {
		party := &waiters[i].Party
		byVersion[party.Version], waiterOf[party] = append(byVersion[party.Version], party), waiters[i]
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		matches, err := p.match(e, byVersion[version])
		for i := 0; i < len(matches) && err == nil; i++ {
			err = p.start(ctx, e, matches[i], waiterOf)
		}
		if err != nil && !errors.Is(err, ErrNoCapacity) {
			return err
		}
	}
	// Those who have gone and are never matched would otherwise stay in line.
	for _, i := range rand.Perm(len(waiters))[:min(len(waiters), maxAudits)] {
		if err := p.dropIfGone(ctx, waiters[i]); err != nil {
			return err
		}
	}
	return nil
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
func (p *Placer) start(ctx context.Context, e *Experience, match Match, waiterOf map[*Party]waiter) error {
	var waiters []waiter
	var players []Player
	var roster []Member
	for team, parties := range match {
		for _, party := range parties {
			w, waits := waiterOf[party]
			if delete(waiterOf, party); !waits {
				return errors.New("the matcher used a party twice, or one that it was not given")
			}
			waiters, players = append(waiters, w), append(players, party.Players...)
			for _, player := range party.Players {
				roster = append(roster, Member{player.ID, party.ID, uint8(min(e.Teams, team+1))})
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
	return p.serve(ctx, waiters, func([]string) (Placement, error) {
		spec := e.spec("", waiters[0].Version)
		spec.Roster = roster
		return p.openRostered(ctx, spec, choices)
	})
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
