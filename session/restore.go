package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// ErrEnded is the error of restoring a checkpoint of a match that the game had ended.
var ErrEnded = errors.New("the match has ended")

// Restore starts a session from an encoded [Image]. The connections of a frozen
// image go on, if the game's schema is the same; every other seat is held. The
// session sends nothing before its first tick.
func (h *Host) Restore(now time.Duration, id string, game *ecs.Game, image []byte) (*Session, error) {
	s, err := h.add(id, game, func(s *Session) error { return s.restore(now, image) })
	if err != nil {
		return nil, fmt.Errorf("cannot restore session %q: %w", id, err)
	}
	return s, nil
}

func (s *Session) restore(now time.Duration, image []byte) error {
	save, r, err := decodeImage(image)
	if err != nil {
		return err
	}
	world, err := ecs.Restore(s.game, save)
	if err != nil {
		return err
	}
	carried := r.Live != nil && r.Live.Schema == s.game.Schema()
	if _, ended := world.Ended(); ended && !carried {
		return ErrEnded
	}
	s.start(world)
	s.tickedAt, s.notice, s.late = now, stream.NewTakeover(now, world.Tick()), r.Late
	for _, t := range r.Tokens {
		s.tokens[t.Player] = tokens{t.Spent, t.Revoked}
	}
	if r.Live == nil {
		// A checkpoint taken soon after a restore lacks that one's latecomers too.
		if s.late.Until == 0 {
			s.late.Since = r.Taken
		}
		s.late.Until = now + HoldTime
	}
	if carried {
		if err := s.adopt(now, r.Live); err != nil {
			return err
		}
	}
	s.holdTheRest(now, &r)
	return nil
}

// holdTheRest holds the seats that have no connection. Time without a server counts against nobody.
func (s *Session) holdTheRest(now time.Duration, r *record) {
	left := map[ecs.SeatID]time.Duration{}
	for _, held := range r.Held {
		if left[held.Seat] = held.Left; r.Live == nil {
			left[held.Seat] = max(held.Left, minHold)
		}
	}
	for seat := range s.world.Seats() {
		if s.byID[seat.Player()] == nil {
			wait, wasHeld := left[seat.ID()]
			if !wasHeld {
				wait = HoldTime
			}
			s.hold(seat, now+min(wait, HoldTime))
		}
	}
}

// Abandon takes the session off its host without ending its match. With tell,
// its clients hear [transport.Interrupted] and resume at once, unless their
// connections may be another process's: those of a frozen session, or of a
// restored one that has yet to tick.
func (s *Session) Abandon(now time.Duration, tell bool) {
	if s.ended {
		return
	}
	s.abandoned = true
	s.suspend(!tell || s.frozen || s.adopted)
	s.close(now, transport.Interrupted)
}

// Hold stops the session while its epoch is in doubt, or lets it go on. It
// neither ticks nor sends nor receives, and joins and evictions wait.
func (s *Session) Hold(hold bool) {
	if hold {
		s.finishFrame()
	}
	s.onHold = hold
	s.settlePause()
}

func (s *Session) paused() bool { return s.frozen || s.onHold }

func (s *Session) settlePause() {
	stopped := s.paused() || s.adopted
	if s.suspend(stopped); stopped {
		return
	}
	evictions := s.evictions
	s.evictions = nil
	for _, e := range evictions {
		s.evict(s.host.now, e.player, e.upTo, e.told)
	}
}

func (s *Session) suspend(suspended bool) {
	for _, p := range s.players {
		p.peer.Conn.Suspend(suspended)
	}
}
