package session

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// player is one connection to a seat.
type player struct {
	session    *Session
	seat       *ecs.Seat
	peer       stream.Peer
	inputs     *input.Buffer
	inputStats input.Stats
	viewer     *replication.Viewer
	shooter    rewind.Shooter
	inbox      *events.Inbox
	replicas   *replica.Viewer
	newestSeq  uint64 // of the client's packets

	// The seat's state goes in every snapshot until a packet that carries it is acknowledged.
	told   stream.Seat
	toldIn []uint64 // those packets; empty once one is
}

// admit seats a new player, or hands a seat to its player's newer connection.
func (s *Session) admit(now time.Duration, claims transport.Claims, conn *transport.Conn) (p *player, refusal transport.Reason) {
	refusal = transport.SessionEnded // stands if a hook panics
	defer s.contain()
	playerID := claims.Player
	if claims.Expires <= s.tokens[playerID].revoked {
		return nil, transport.TokenExpired
	}
	var seat *ecs.Seat
	if old := s.byID[playerID]; old != nil {
		old.peer.Conn.Close(now, transport.Replaced, s.host.out)
		s.unlist(old)
		seat = old.seat
	} else {
		if seat, refusal = s.seat(claims); seat == nil {
			return nil, refusal
		}
		refusal = transport.SessionEnded
	}
	s.spend(claims)
	p = &player{
		session: s, seat: seat, toldIn: make([]uint64, 0, 16), peer: stream.NewPeer(s.game, conn),
		viewer: replication.NewViewer(now, seat, conn),
	}
	p.inputs = input.NewBuffer(s.game, &p.inputStats)
	if s.rewind != nil {
		p.shooter = rewind.Shooter{Viewer: p.viewer, Inputs: p.inputs}
		s.rewind.Seat(seat.ID(), &p.shooter)
	}
	s.players, s.byID[playerID] = append(s.players, p), p
	s.governor.Track(seat, conn)
	p.inbox, p.replicas = events.NewInbox(s.game, &s.post.Stats), s.replicas.Join(seat)
	return p, transport.Open
}

func (s *Session) unlist(p *player) {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	delete(s.byID, p.seat.Player())
	s.stats.countInputs(p)
	s.governor.Forget(p.seat)
	s.replicas.Leave(p.replicas)
	if s.rewind != nil && s.world.Seat(p.seat.ID()) == p.seat {
		s.rewind.Seat(p.seat.ID(), nil)
	}
}

// leave frees the seat, unless a newer connection has it.
func (p *player) leave(why transport.Reason) {
	s := p.session
	if s.byID[p.seat.Player()] != p {
		return
	}
	defer s.contain()
	s.log.Debug("player left", "player", p.seat.Player(), "reason", why.String())
	s.unlist(p)
	s.revoke(p.seat.Player(), s.tokens[p.seat.Player()].spent)
	s.world.Leave(p.seat)
}

// beginTick gives the world what the player has sent for its next tick.
func (p *player) beginTick(now time.Duration) {
	s := p.session
	if !p.inbox.Idle() && p.peer.Conn.Closed() == transport.Open {
		p.dismiss(now, p.inbox.Handle(now, s.world, p.seat))
	}
	if s.rewind != nil {
		if eye, ok := s.motion.Of(s.world, p.seat.Viewpoint()); ok {
			p.shooter.Eye = eye
		}
	}
	p.inputs.Apply(s.world, p.seat)
}
