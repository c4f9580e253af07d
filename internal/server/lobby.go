package server

import (
	"crypto/rand"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

// reservationTime is how long a placed player has to connect.
const reservationTime = 30 * time.Second

var errNoRoom = errors.New("every session is full")

// lobby places players, filling sessions before it opens another.
type lobby struct {
	host   *session.Host
	game   *ecs.Game
	config Config
	rooms  []*room
	// ended is the sum of the sessions that are over, so that counters never fall.
	ended    session.Stats
	tidiedAt time.Duration
}

type room struct {
	*session.Session
	reserved map[string]time.Duration // when each lapses, by player
}

func newLobby(host *session.Host, game *ecs.Game, config Config) *lobby {
	return &lobby{host: host, game: game, config: config}
}

// place reserves a seat. A player who has one, or a reservation, gets the same session again.
func (l *lobby) place(now time.Duration, player string) (transport.Claims, error) {
	l.closeEnded()
	at := slices.IndexFunc(l.rooms, func(r *room) bool { return r.Seated(player) || r.reserved[player] != 0 })
	if at < 0 {
		at = slices.IndexFunc(l.rooms, func(r *room) bool { return r.taken() < l.config.Seats })
	}
	if at < 0 {
		if err := l.open(); err != nil {
			return transport.Claims{}, err
		}
		at = len(l.rooms) - 1
	}
	l.rooms[at].reserved[player] = now + reservationTime
	return transport.Claims{Session: l.rooms[at].ID(), Player: player, Expires: now + reservationTime}, nil
}

func (l *lobby) open() error {
	if len(l.rooms) >= l.config.MaxSessions {
		return errNoRoom
	}
	s, err := l.host.Open(strings.ToLower(rand.Text()[:12]), l.game, ecs.Settings{Seed: mathrand.Uint64(), Seats: l.config.Seats})
	if err != nil {
		return errors.New("the game failed to start; see the server's log")
	}
	l.rooms = append(l.rooms, &room{s, map[string]time.Duration{}})
	l.config.Logger.Info("session opened", "session", s.ID())
	return nil
}

// taken counts seats and the reservations not yet used.
func (r *room) taken() int {
	maps.DeleteFunc(r.reserved, func(player string, _ time.Duration) bool { return r.Seated(player) })
	return r.Stats().Players + len(r.reserved)
}

// tidy lets reservations lapse, and ends the sessions that nobody is in or on the way to.
func (l *lobby) tidy(now time.Duration) {
	if now-l.tidiedAt < time.Second/4 {
		return
	}
	l.tidiedAt = now
	for _, r := range l.rooms {
		maps.DeleteFunc(r.reserved, func(_ string, lapses time.Duration) bool { return lapses <= now })
		if r.taken() == 0 {
			r.End(now, transport.SessionEnded)
		}
	}
	l.closeEnded()
}

func (l *lobby) closeEnded() {
	l.rooms = slices.DeleteFunc(l.rooms, func(r *room) bool {
		ended, _ := r.Ended()
		if ended {
			l.ended.Add(r.Stats())
			l.config.Logger.Info("session ended", "session", r.ID())
		}
		return ended
	})
}

// totals sums every session that there has been.
func (l *lobby) totals() session.Stats {
	total := l.ended
	for _, r := range l.rooms {
		total.Add(r.Stats())
	}
	return total
}
