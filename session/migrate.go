package session

import (
	"cmp"
	"errors"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// live is what only a frozen image holds.
type live struct {
	Schema  uint64
	Ending  bool // the players have been sent ecs.Ended
	Letters []events.Letter
	Players []livePlayer
}

type livePlayer struct {
	Seat      ecs.SeatID
	Conn      transport.Handover
	NewestSeq uint64
	Lanes     [stream.Lanes]stream.Remainder
	Inputs    input.Handover
	Inbox     events.Unread
	Entities  replication.Holdings
	Replicas  replica.Holdings
}

// Freeze stops the session as [Session.Hold] does, and copies it with its
// connections. At most one process may ever tick a session restored from that
// image, and only if this one never thaws: otherwise nonces would repeat.
func (s *Session) Freeze(now time.Duration, into *Image) {
	s.finishFrame()
	s.frozen = true
	s.Copy(into)
	l := &live{Schema: s.game.Schema(), Ending: s.endingAt != 0, Letters: s.post.Handover(s.world)}
	for _, p := range s.players {
		if p.peer.Conn.Closed() != transport.Open {
			continue // its seat will be held
		}
		carried := livePlayer{
			Seat: p.seat.ID(), Conn: p.peer.Conn.Handover(now), NewestSeq: p.newestSeq, Inputs: p.inputs.Handover(s.world.Tick()),
			Inbox: p.inbox.Handover(now), Entities: p.viewer.Handover(), Replicas: s.replicas.Handover(p.replicas),
		}
		for i := range p.peer.Lanes {
			carried.Lanes[i] = p.peer.Lanes[i].Handover()
		}
		l.Players = append(l.Players, carried)
	}
	into.record.Live = l
}

// Thaw lets a frozen session go on. Call it only once no other process can use its image.
func (s *Session) Thaw() {
	s.frozen = false
	s.settlePause()
}

// adopt continues a frozen image's connections, suspended until the first tick.
func (s *Session) adopt(now time.Duration, l *live) (err error) {
	if s.adopted = true; l.Ending {
		s.endingAt = now
	}
	// With a frame to follow, the next one does not take every entity for new.
	s.capture(s.world.Tick() / uint64(s.game.Rates().TicksPerFrame()))
	s.frames.ShowEmptyPages()
	for _, carried := range l.Players {
		seat := s.world.Seat(carried.Seat)
		if seat == nil || s.byID[seat.Player()] != nil {
			return errors.New("a connection has no seat of its own")
		}
		adopted := s.host.listener.Adopt(now, carried.Conn, func(conn *transport.Conn) *player {
			p := s.connect(now, seat, conn)
			err = cmp.Or(err, p.adopt(now, &carried))
			return p
		})
		if !adopted {
			s.log.Warn("a connection cannot be continued here; its player must resume", "player", seat.Player())
		}
	}
	return cmp.Or(err, s.post.Adopt(s.world, l.Letters))
}

func (p *player) adopt(now time.Duration, carried *livePlayer) error {
	s, notice := p.session, p.session.notice
	notice.Carried = true
	p.peer.Conn.Announce(notice.Pack())
	p.newestSeq = carried.NewestSeq
	for i := range p.peer.Lanes {
		p.peer.Lanes[i].Adopt(carried.Lanes[i])
	}
	p.viewer.Adopt(s.frames.Newest(), carried.Entities)
	s.replicas.Adopt(p.replicas, carried.Replicas)
	return cmp.Or(p.inputs.Adopt(s.world.Tick(), carried.Inputs), p.inbox.Adopt(now, carried.Inbox))
}

// takeOver starts to use the adopted connections.
func (s *Session) takeOver(now time.Duration) {
	s.adopted = false
	for _, p := range s.players {
		p.peer.Conn.Continue(now, s.host.out)
	}
	s.settlePause()
}
