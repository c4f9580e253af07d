package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/wire/transport"
)

// firstWriteTime is how long the opening of a session waits for its first checkpoint.
const firstWriteTime = 250 * time.Millisecond

// errStart keeps the game's own words, which may hold anything, for the log.
var errStart = errors.New("the game failed to start; see the server's log")

// checkSpec reports a session that a game cannot run.
func checkSpec(game *ecs.Game, tier, settings string) error {
	if own := ecs.Extension[input.Rules](game).Tier(); tier != "" && tier != own {
		return fmt.Errorf("the tier is %s, but game %q is %s", tier, game.Name(), own)
	}
	return game.CheckSettings(settings)
}

// Open implements [fleet.Host].
func (l *loop) Open(ctx context.Context, spec control.Spec) error {
	settings := ecs.Settings{Seed: spec.Seed, Seats: spec.Seats, Match: string(spec.Settings)}
	for _, member := range spec.Roster {
		settings.Roster = append(settings.Roster, ecs.Player{ID: member.Player, Party: member.Party, Team: ecs.Team(member.Team)})
	}
	var opened *room
	refusal, err := ask(ctx, l, func(time.Duration) error {
		if err := checkSpec(l.game, spec.Tier, settings.Match); err != nil {
			return err
		}
		s, err := l.host.Open(spec.ID, l.game, settings)
		if err != nil {
			return errStart
		}
		opened = l.adopt(s, spec, 1, durable.Books{})
		s.Log().Info("session opened")
		return nil
	})
	if refusal != nil {
		return &control.Error{Kind: control.ErrInvalid, Cause: refusal.Error()}
	}
	if err == nil { // a player is placed only in a session that a crash would not lose, unless the stores are slow
		select {
		case <-opened.stored:
		case <-time.After(firstWriteTime):
		}
	}
	return err
}

// Census implements [fleet.Host]. While epochs are in doubt it waits, so that nothing is published.
func (l *loop) Census(ctx context.Context) (census map[string]session.Census, err error) {
	for census == nil && err == nil {
		census, err = ask(ctx, l, l.census)
	}
	return census, err
}

func (l *loop) census(now time.Duration) map[string]session.Census {
	if l.doubted != 0 {
		return nil
	}
	l.closeEnded(now)
	census := make(map[string]session.Census, len(l.rooms))
	for _, r := range l.rooms {
		census[r.ID()] = r.Census()
	}
	return census
}

// End implements [fleet.Host].
func (l *loop) End(ctx context.Context, id string) error {
	return l.inRoom(ctx, id, func(now time.Duration, room *session.Session) { room.End(now, transport.SessionEnded) })
}

// Evict implements [fleet.Host].
func (l *loop) Evict(ctx context.Context, id, player string) error {
	return l.inRoom(ctx, id, func(now time.Duration, room *session.Session) {
		room.Evict(now, player, tokensSoFar())
	})
}

// tokensSoFar returns when the newest join token expires: by the wall clock, from which the loop's may have drifted.
func tokensSoFar() time.Duration {
	return time.Duration(time.Now().Add(control.ReservationTime).UnixNano())
}

// inRoom acts on a session, unless it has ended.
func (l *loop) inRoom(ctx context.Context, id string, act func(now time.Duration, room *session.Session)) error {
	_, err := ask(ctx, l, func(now time.Duration) bool {
		room := l.host.Session(id)
		if room != nil {
			act(now, room)
		}
		return room != nil
	})
	return err
}

// totals sums every session that there has been.
func (l *loop) totals() session.Stats {
	total := l.ended
	for _, room := range l.rooms {
		total.Add(room.Stats())
	}
	return total
}
