package events

import (
	"errors"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
)

var errHandover = errors.New("its events are malformed")

// Letter is an event that waits for a snapshot, on its way to another process.
type Letter struct {
	Bytes        []byte
	Bits         int
	Reach        ecs.Reach
	Seat, Except ecs.SeatID
	Team         ecs.Team
	Entity       ecs.Entity
}

// Handover returns the events that wait for a frame.
func (p *Post) Handover(w *ecs.World) (letters []Letter) {
	// The id of a seat that has left may be another's by now.
	id := func(seat *ecs.Seat) ecs.SeatID {
		if seat == nil || w.Seat(seat.ID()) != seat {
			return 0
		}
		return seat.ID()
	}
	for _, l := range p.open.letters {
		letters = append(letters, Letter{slices.Clone(p.open.arena.bytes(l.encoded)), l.bits, l.to.Reach, id(l.to.Seat), id(l.to.Except), l.to.Team, l.to.Entity})
	}
	return letters
}

// Adopt takes in another post's handover.
func (p *Post) Adopt(w *ecs.World, letters []Letter) error {
	for _, l := range letters {
		var r codec.Reader
		r.Reset(l.Bytes)
		id, events := r.Gamma(), w.Game().Events()
		if uint64(id) >= uint64(len(events)) || l.Bits <= 0 || (l.Bits+7)/8 != len(l.Bytes) {
			return errHandover
		}
		to := ecs.Target{Reach: l.Reach, Seat: w.Seat(l.Seat), Except: w.Seat(l.Except), Team: l.Team, Entity: l.Entity}
		if to.Reach != ecs.ReachSeat || to.Seat != nil {
			p.open.file(letter{encoded: encoded{len(p.open.arena), l.Bits}, info: &events[id], to: to})
			p.open.arena = slices.Grow(append(p.open.arena, l.Bytes...), codec.Slack)
		}
	}
	return nil
}

// Unread is an [Inbox] on its way to another process.
type Unread struct {
	Reliable   stream.Remainder
	Unreliable [][]byte
	Order      []uint64
	// Owed is how long each event's allowance needs to fill.
	Owed []time.Duration
}

// Handover returns the inbox's state.
func (in *Inbox) Handover(now time.Duration) Unread {
	u := Unread{Reliable: in.lanes[0].Handover(), Order: slices.Clone(in.order)}
	for _, full := range in.allowance {
		u.Owed = append(u.Owed, max(full-now, 0))
	}
	for _, event := range in.waiting {
		var a arena
		if e, err := a.add(event.info, event.pointer(), in.limit); err == nil {
			u.Unreliable = append(u.Unreliable, a.bytes(e))
		}
	}
	return u
}

// Adopt makes an empty inbox go on from another's handover.
func (in *Inbox) Adopt(now time.Duration, u Unread) error {
	if len(u.Order) != len(in.events) || len(u.Owed) != len(in.events) || len(u.Unreliable) > maxWaiting {
		return errHandover
	}
	for i, owed := range u.Owed {
		in.order[i], in.allowance[i] = u.Order[i], now+owed
	}
	for _, message := range u.Unreliable {
		var r codec.Reader
		r.Reset(message)
		info, err := readType(&r, in.events, false)
		if err != nil {
			return err
		}
		event, err := in.decode(&r, info)
		if err != nil {
			return err
		}
		in.waiting = append(in.waiting, event)
	}
	return in.lanes[0].Adopt(u.Reliable)
}
