package session

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// maxTellings bounds the packets remembered for a client that acknowledges none.
const maxTellings = 256

// player is one connection to a seat.
type player struct {
	session *Session
	seat    *ecs.Seat
	peer    stream.Peer
	inputs  *input.Buffer
	viewer  *replication.Viewer
	shooter rewind.Shooter

	// The seat's state goes in every snapshot until a packet that carries it is acknowledged.
	told   stream.Seat
	toldIn []uint64 // those packets; empty once one is
}

// admit seats a new player, or hands a seat to its player's newer connection.
func (s *Session) admit(now time.Duration, playerID string, conn *transport.Conn) (p *player, refusal transport.Reason) {
	refusal = transport.SessionEnded // stands if a hook panics
	defer s.contain()
	var seat *ecs.Seat
	if old := s.byID[playerID]; old != nil {
		old.peer.Conn.Close(now, transport.Replaced, s.host.out)
		s.unlist(old)
		seat = old.seat
	} else {
		var err error
		if seat, err = s.world.Join(playerID); err != nil {
			return nil, transport.SessionFull
		}
	}
	p = &player{
		session: s, seat: seat, toldIn: make([]uint64, 0, 16), peer: stream.NewPeer(s.game, conn),
		inputs: input.NewBuffer(s.game, &s.stats.Inputs), viewer: replication.NewViewer(now, seat, conn),
	}
	if s.rewind != nil {
		p.shooter = rewind.Shooter{Viewer: p.viewer, Inputs: p.inputs}
		s.rewind.Seat(seat.ID(), &p.shooter)
	}
	s.players, s.byID[playerID] = append(s.players, p), p
	return p, transport.Open
}

func (s *Session) unlist(p *player) {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	delete(s.byID, p.seat.Player())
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
	s.world.Leave(p.seat)
}

func (p *player) receive(now time.Duration, packet transport.Packet) {
	if err := p.read(now, packet.Payload); err != nil {
		p.peer.Conn.Close(now, transport.ProtocolViolation, p.session.host.out)
		return
	}
	p.peer.Conn.Acknowledge(packet.Seq)
}

func (p *player) read(now time.Duration, payload []byte) error {
	s := p.session
	var r codec.Reader
	r.Reset(payload)
	for {
		switch stream.ReadTag(&r) {
		case stream.End:
			return nil
		case stream.Inputs:
			return p.inputs.Read(&r, s.world.Tick(), s.position(now))
		case stream.Resync:
			if p.viewer.Resync(now) {
				s.stats.Resyncs++
			}
		default:
			return stream.ErrMalformed
		}
	}
}

func (p *player) beginTick() {
	s := p.session
	if s.rewind != nil {
		if eye, ok := s.motion.Of(s.world, p.seat.Viewpoint()); ok {
			p.shooter.Eye = eye
		}
	}
	p.inputs.Apply(s.world, p.seat)
}

func (p *player) sendSnapshot(now time.Duration, frame uint64) {
	s, out := p.session, &p.session.outbox
	if p.peer.Conn.Closed() != transport.Open {
		return
	}
	p.shooter.Measure(p.peer.Conn.RTT(), p.peer.Conn.LatestRTT())
	out.Begin(now, &p.peer, frame, s.host.out)
	if out.Room(stream.MaxSeatBits) > 0 {
		p.tellSeat(out)
	}
	complete, packet := s.sender.Begin(now, p.viewer, out), out.Seq()
	if out.Room(input.MaxReportBits) > 0 {
		report := p.inputs.Report(s.world.Tick())
		report.Complete = complete && out.Seq() == packet
		report.Write(&out.Writer, s.world.Tick())
	}
	s.sender.Finish()
	out.Flush()
}

func (p *player) tellSeat(out *stream.Outbox) {
	seat := stream.Seat{ID: p.seat.ID(), Team: p.seat.Team, Controls: p.seat.Controls(), Viewpoint: p.seat.Viewpoint()}
	if seat != p.told {
		p.told, p.toldIn = seat, p.toldIn[:0]
	} else if len(p.toldIn) == 0 || slices.ContainsFunc(p.toldIn, p.peer.Conn.Acked) {
		p.peer.Oriented, p.toldIn = true, p.toldIn[:0]
		return
	}
	seat.Write(&out.Writer)
	if len(p.toldIn) == maxTellings {
		p.toldIn = slices.Delete(p.toldIn, 0, 1)
	}
	p.toldIn = append(p.toldIn, out.Seq())
}
