package session

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// lastWords is how long a match that has ended waits for its last messages to arrive.
	lastWords = 3 * time.Second
	// minTokens is how many players' tokens are remembered before expired ones are dropped.
	minTokens = 256
)

// tokens is the expiry of the newest token that a player has used, and of the
// newest that it may no longer use. Without that, a player who left and was
// placed elsewhere could come back on the old token, and hold two seats.
type tokens struct{ spent, revoked time.Duration }

// Details returns what a join token must carry, as [transport.Claims.Details], for a session to know a player's party and claims.
func Details(player ecs.Player) string {
	if player.Party == "" && len(player.Claims) == 0 {
		return ""
	}
	text, _ := json.Marshal(player) // strings always encode
	return string(text)
}

func (s *Session) newSeat(now time.Duration, claims transport.Claims) (*ecs.Seat, transport.Reason) {
	player := ecs.Player{ID: claims.Player}
	if claims.Details != "" && json.Unmarshal([]byte(claims.Details), &player) != nil {
		return nil, transport.BadToken
	}
	admit, late := s.world.Admit, s.expects(now, claims)
	if late {
		admit = s.world.Readmit
	} else if claims.Resumes != 0 && (now >= claims.Resumes || s.tokens[claims.Player].spent >= claims.Resumes) {
		return nil, transport.SeatLost // it stands in only for a first token that is unused and still good
	}
	if why := s.prepare(claims.Player); why != transport.Open {
		return nil, why
	}
	seat, err := admit(player)
	if errors.Is(err, ecs.ErrFull) && late && len(s.held) > 0 {
		if !s.displace(now) {
			return nil, transport.NotYet
		}
		seat, err = admit(player)
	}
	if errors.Is(err, ecs.ErrFull) {
		return nil, transport.SessionFull
	}
	return seat, transport.NotJoinable
}

func (s *Session) prepare(player string) transport.Reason {
	if s.host.prepare == nil {
		return transport.Open
	}
	switch ready, err := s.host.prepare(s, player); {
	case errors.Is(err, transport.Kicked):
		return transport.Kicked
	case err != nil:
		s.log.Warn("refusing a player", "player", player, "cause", err.Error())
		return transport.NoProgress
	case !ready:
		return transport.NotYet
	}
	return transport.Open
}

func (s *Session) spend(claims transport.Claims) {
	if len(s.tokens) >= minTokens+2*(len(s.players)+len(s.held)) {
		s.forgetTokens()
	}
	t := s.tokens[claims.Player]
	t.spent = max(t.spent, claims.Expires)
	delete(s.late.Displaced, claims.Player)
	s.tokens[claims.Player] = t
}

func (s *Session) revoke(player string, upTo time.Duration) {
	s.departures++
	t := s.tokens[player]
	s.tokens[player] = tokens{max(t.spent, upTo), max(t.revoked, upTo)}
}

func (s *Session) forgetTokens() {
	expired := s.host.now
	if expired < s.late.Until {
		expired = s.late.Since // a latecomer's first token must still be known as revoked
	}
	maps.DeleteFunc(s.tokens, func(_ string, t tokens) bool { return t.spent < expired })
}

type eviction struct {
	player string
	upTo   time.Duration
	told   transport.Reason
}

// Evict frees a player's seat, if it has one, and refuses its tokens that expire up to a time.
func (s *Session) Evict(now time.Duration, player string, upTo time.Duration) {
	s.evict(now, player, upTo, transport.Left)
}

// SendOn is [Session.Evict] for a player who has a seat elsewhere. Its client is told to resume, and the gateway says where.
func (s *Session) SendOn(now time.Duration, player string, upTo time.Duration) {
	s.evict(now, player, upTo, transport.Interrupted)
}

func (s *Session) evict(now time.Duration, player string, upTo time.Duration, told transport.Reason) {
	if s.ended {
		return
	}
	if s.paused() || s.adopted {
		s.evictions = append(s.evictions, eviction{player, upTo, told})
		return
	}
	s.revoke(player, upTo)
	delete(s.late.Displaced, player)
	if held := s.heldFor(player); held != nil {
		defer s.enter().contain()
		s.unhold(held)
		s.free(held.seat)
	}
	if p := s.byID[player]; p != nil {
		p.peer.Conn.Close(now, told, s.host.out)
		p.leave(transport.Left)
	}
}

// Census is who is in a session, for a registry.
type Census struct {
	// Seated includes the players whose seats are held.
	Seated []string
	// Spent holds, by player, the expiry of the newest token used, until that time.
	Spent    map[string]time.Duration
	Joinable bool
}

// Census returns who is in the session now.
func (s *Session) Census() Census {
	s.forgetTokens()
	c := Census{Seated: slices.Collect(maps.Keys(s.byID)), Spent: map[string]time.Duration{}, Joinable: s.world.Joinable()}
	for _, held := range s.held {
		c.Seated = append(c.Seated, held.seat.Player())
	}
	for player, t := range s.tokens {
		if t.spent >= s.host.now {
			c.Spent[player] = t.spent
		}
	}
	return c
}

// windDown ends the session once the game has ended the match and the players have heard.
func (s *Session) windDown(now time.Duration) {
	reason, ended := s.world.Ended()
	switch {
	case !ended:
	case s.endingAt == 0:
		s.endingAt = now
		ecs.Emit(s.world, ecs.Ended{Reason: reason})
	case now-s.endingAt > lastWords || s.post.Empty() && s.replicas.Quiet() && !slices.ContainsFunc(s.players, (*player).behind):
		s.log.Info("the game has ended the match", "reason", reason)
		s.End(now, transport.SessionEnded)
	}
}

// behind reports whether a reliable message has yet to reach the player.
func (p *player) behind() bool {
	for i := range p.peer.Lanes {
		if p.peer.Lanes[i].Backlog() > 0 {
			return true
		}
	}
	return false
}
