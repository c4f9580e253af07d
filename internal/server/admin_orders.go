package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/tickwire/tickwire/internal/admin"
	"github.com/tickwire/tickwire/systems/command"
	"github.com/tickwire/tickwire/wire/transport"
)

// obey carries out an operator's order on this process's sessions.
func (l *loop) obey(ctx context.Context, order admin.Order) (admin.Answer, error) {
	if order.Verb == admin.Sync {
		if err := l.sanctions.Sync(ctx); err != nil {
			return admin.Answer{}, err
		}
	}
	answer, err := ask(ctx, l, func(now time.Duration) (answer admin.Answer) {
		switch order.Verb {
		case admin.Sync:
			l.patrol(now)
			return answer
		case admin.List, admin.Show:
			return l.show(order)
		default:
			return admin.Answer{Refusal: l.act(now, order)}
		}
	})
	if order.Verb == admin.End && err == nil {
		l.agent.Beat(ctx) // so that nobody more is placed there
	}
	return answer, err
}

func noSession(id string) *admin.Refusal {
	return admin.Refuse(http.StatusNotFound, "there is no live session %q", id)
}

func (l *loop) show(order admin.Order) (answer admin.Answer) {
	for _, r := range l.rooms {
		if ended, _ := r.Ended(); ended || order.Verb == admin.Show && r.ID() != order.Session {
			continue
		}
		stats := r.Stats()
		s := admin.Session{Session: r.spec.Session, Tick: r.World().Tick(), Players: stats.Players + stats.Held}
		if order.Verb == admin.Show {
			s.Commands = command.Blanks(l.game)
			for seat := range r.World().Seats() {
				s.Seats = append(s.Seats, admin.Seat{Seat: seat.ID(), Player: seat.Player(), Connected: seat.Connected(), Suspicion: seat.Suspicion})
			}
		}
		answer.Sessions = append(answer.Sessions, s)
	}
	if order.Verb == admin.Show && answer.Sessions == nil {
		answer.Refusal = noSession(order.Session)
	}
	return answer
}

// openRoom returns a room that may be changed now.
func (l *loop) openRoom(id string) (*room, *admin.Refusal) {
	switch i := slices.IndexFunc(l.rooms, func(r *room) bool { return r.ID() == id && !r.retired }); {
	case i < 0:
		return nil, noSession(id)
	case !l.mayChange(l.rooms[i]):
		return nil, admin.Refuse(http.StatusServiceUnavailable, "the session is changing hands; try again")
	default:
		return l.rooms[i], nil
	}
}

func (l *loop) act(now time.Duration, order admin.Order) *admin.Refusal {
	r, refusal := l.openRoom(order.Session)
	switch {
	case refusal != nil:
		return refusal
	case order.Verb == admin.Command:
		return r.command(order)
	case order.Verb == admin.End:
		r.End(now, transport.SessionEnded)
		l.closeEnded(now)
	case order.Verb != admin.Kick:
		return admin.Refuse(http.StatusNotImplemented, "the session's server is of a build that cannot %s", order.Verb)
	case !r.kick(order.Name):
		return admin.Refuse(http.StatusNotFound, "player %q is not in session %s", order.Name, order.Session)
	}
	return nil
}

func (r *room) command(order admin.Order) *admin.Refusal {
	err := command.Send(r.World(), order.Name, order.Body, func(name string, _ []byte) error { return r.Deliver(name, order.Body) })
	switch _, panicked := r.Ended(); {
	case panicked != nil:
		return admin.Refuse(http.StatusInternalServerError, "the command's handler panicked, and the session is being restored; see the server's log")
	case errors.Is(err, command.ErrUnknown):
		return admin.Refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, command.ErrRefused):
		return admin.Refuse(http.StatusUnprocessableEntity, "%v", err)
	case err != nil:
		return admin.Refuse(http.StatusBadRequest, "%v", err)
	}
	r.saveSoon()
	return nil
}
