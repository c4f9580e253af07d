package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// HoldTime is how long after its player was last heard a seat is held.
	HoldTime = stream.HoldTime
	// minHold is the least that a restore holds a seat, whose player may have come back since the checkpoint.
	minHold = 10 * time.Second
	// returnTime is how long after the first of a restored session's players the others take to come back.
	returnTime = 1500 * time.Millisecond
)

// heldSeat is a seat that waits for its player.
type heldSeat struct {
	seat   *ecs.Seat
	until  time.Duration
	inputs *input.Buffer
}

func (s *Session) hold(seat *ecs.Seat, until time.Duration) {
	s.held = append(s.held, &heldSeat{seat, until, input.NewReleased(s.world, seat)})
	s.world.SetConnected(seat, false)
}

func (s *Session) unhold(held *heldSeat) {
	s.held = slices.DeleteFunc(s.held, func(other *heldSeat) bool { return other == held })
}

func (s *Session) heldFor(player string) *heldSeat {
	for _, held := range s.held {
		if held.seat.Player() == player {
			return held
		}
	}
	return nil
}

// tendHeld frees the held seats that have lapsed or been kicked, and keeps the others' input released.
func (s *Session) tendHeld(now time.Duration) {
	for i := 0; i < len(s.held); {
		if held := s.held[i]; now >= held.until || held.seat.Kicked() {
			s.unhold(held)
			s.free(held.seat)
		} else {
			held.inputs.Apply(s.world, held.seat)
			i++
		}
	}
}

// latecomers is who may have had a seat that a restore has lost.
type latecomers struct {
	// They come Until a time, and their first tokens were still good at Since.
	Since, Until time.Duration
	// Displaced is the players whose held seats were given to others.
	Displaced map[string]bool `json:",omitempty"`

	firstReturn time.Duration
}

func (l *latecomers) sawReturn(now time.Duration) { l.firstReturn = cmp.Or(l.firstReturn, now) }

// expects reports whether a player who has no seat to resume can have joined after the checkpoint.
func (s *Session) expects(now time.Duration, claims transport.Claims) bool {
	return claims.Resumes != 0 && now < s.late.Until &&
		(s.late.Displaced[claims.Player] || claims.Resumes > max(s.late.Since, s.tokens[claims.Player].revoked))
}

// displace frees a held seat for a latecomer. A checkpoint that has no room for
// one lists a player who has since left, and that is one who does not come back.
func (s *Session) displace(now time.Duration) bool {
	if s.late.sawReturn(now); now < s.late.firstReturn+returnTime {
		return false
	}
	held := slices.MinFunc(s.held, func(a, b *heldSeat) int { return cmp.Compare(a.until, b.until) })
	if s.late.Displaced == nil {
		s.late.Displaced = map[string]bool{}
	}
	s.late.Displaced[held.seat.Player()] = true
	s.unhold(held)
	s.world.Leave(held.seat)
	return true
}
