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

	briefing briefing
	// The seat's state goes in every snapshot until a packet that carries it is acknowledged.
	told   stream.Seat
	toldIn []uint64 // those packets; empty once one is
}

// admit seats a new player, or hands a seat to its player's newer connection.
func (s *Session) admit(now time.Duration, claims transport.Claims, conn *transport.Conn) (p *player, refusal transport.Reason) {
	refusal = transport.Interrupted // stands if a hook panics
	defer s.enter().contain()
	if s.paused() || s.adopted {
		return nil, transport.NotYet
	}
	if claims.Expires <= s.tokens[claims.Player].revoked {
		return nil, transport.TokenExpired
	}
	seat, why := s.seatFor(now, claims)
	if seat == nil {
		return nil, why
	}
	s.spend(claims)
	conn.Announce(s.notice.Pack())
	return s.connect(now, seat, conn), transport.Open
}

func (s *Session) seatFor(now time.Duration, claims transport.Claims) (*ecs.Seat, transport.Reason) {
	old, held := s.byID[claims.Player], s.heldFor(claims.Player)
	switch {
	case old != nil && old.seat.Kicked(), held != nil && held.seat.Kicked():
		return nil, transport.Kicked
	case old != nil:
		old.peer.Conn.Close(now, transport.Replaced, s.host.out)
		s.unlist(old)
		return old.seat, transport.Open
	case held != nil:
		s.late.sawReturn(now)
		s.unhold(held)
		s.world.SetConnected(held.seat, true)
		return held.seat, transport.Open
	}
	return s.newSeat(now, claims)
}

func (s *Session) connect(now time.Duration, seat *ecs.Seat, conn *transport.Conn) *player {
	p := &player{
		session: s, seat: seat, toldIn: make([]uint64, 0, 16), peer: stream.NewPeer(s.game, conn),
		viewer: replication.NewViewer(now, seat, conn),
	}
	p.inputs = input.IntakeOf(s.world).NewBuffer(&p.inputStats)
	if s.rewind != nil {
		p.shooter = rewind.Shooter{Viewer: p.viewer, Inputs: p.inputs}
		s.rewind.Seat(seat.ID(), &p.shooter)
	}
	s.players, s.byID[seat.Player()] = append(s.players, p), p
	s.governor.Track(seat, conn)
	p.inbox, p.replicas = events.NewInbox(s.game, &s.post.Stats), s.replicas.Join(seat)
	return p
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

// leave holds the seat after a timeout and otherwise frees it, unless a newer connection has it.
func (p *player) leave(why transport.Reason) {
	s := p.session
	if s.byID[p.seat.Player()] != p {
		return
	}
	defer s.enter().contain()
	s.log.Debug("player left", "player", p.seat.Player(), "reason", why.String())
	s.unlist(p)
	if why == transport.TimedOut {
		s.hold(p.seat, p.peer.Conn.LastHeard()+HoldTime)
	} else {
		s.free(p.seat)
	}
}

func (s *Session) free(seat *ecs.Seat) {
	s.revoke(seat.Player(), s.tokens[seat.Player()].spent)
	s.world.Leave(seat)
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
