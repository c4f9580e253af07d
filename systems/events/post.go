package events

import (
	"fmt"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
)

// usualLetters is how many events a frame can have before the post must grow.
const usualLetters = 256

// Stats counts a session's events by their fate, once for each recipient.
type Stats struct {
	Sent uint64
	// Shed is the Low events not sent on a Poor link; Dropped, the unreliable ones that the budget had no room for.
	Shed, Dropped uint64
	// Handled is the clients' events that reached their handlers; Invalid, those
	// that their guards refused; Limited, the unreliable ones over their rate.
	Handled, Invalid, Limited uint64
}

// Post holds events, each encoded once, until the snapshots of their frame are written.
type Post struct {
	Stats Stats
	// Poor reports whether a seat's link is Poor; with nil, whether every one is.
	Poor func(*ecs.Seat) bool

	limits Limits
	// open takes new events while sealed, which has the last frame's, is being sent.
	open, sealed bag
	// unreliable holds the letters for the snapshot being written.
	unreliable []*letter
}

type bag struct {
	arena   arena
	letters []letter
	// Letters are chained in order: those for one seat by its ID, and all others from 0.
	chains []chain
}

func newBag(seats int) bag {
	return bag{make(arena, 0, 16*usualLetters), make([]letter, 0, usualLetters), make([]chain, seats+1)}
}

type letter struct {
	encoded
	info *ecs.EventInfo
	to   ecs.Target
	next int // 1 + its place, or 0
}

type chain struct{ first, last int }

// NewPost returns the post for a world's events.
func NewPost(w *ecs.World) *Post {
	p := &Post{
		limits: LimitsOf(w.Game()), open: newBag(w.Settings().Seats), sealed: newBag(w.Settings().Seats),
		unreliable: make([]*letter, 0, usualLetters),
	}
	w.Raw().OnEmit(p.add)
	return p
}

func (p *Post) add(info *ecs.EventInfo, to ecs.Target, value unsafe.Pointer) {
	if to.Reach == ecs.ReachSeat && (to.Seat == nil || to.Seat == to.Except) {
		return
	}
	if info.Delivery&ecs.Low != 0 && p.Poor(to.Seat) {
		p.Stats.Shed++
		return
	}
	e, err := p.open.arena.add(info, value, p.limits.FromServer)
	if err != nil {
		panic(fmt.Errorf("ecs: Emit: %w", err))
	}
	p.open.file(letter{encoded: e, info: info, to: to})
}

func (b *bag) file(l letter) {
	c := &b.chains[0]
	if l.to.Reach == ecs.ReachSeat {
		c = &b.chains[l.to.Seat.ID()]
	}
	b.letters = append(b.letters, l)
	if c.first == 0 {
		c.first = len(b.letters)
	} else {
		b.letters[c.last-1].next = len(b.letters)
	}
	c.last = len(b.letters)
}

// Empty reports whether no event waits for a snapshot.
func (p *Post) Empty() bool { return len(p.open.letters)+len(p.sealed.letters) == 0 }

// Seal makes the events so far those of the frame about to be sent. The last one's must have been cleared.
func (p *Post) Seal() { p.open, p.sealed = p.sealed, p.open }

// Clear ends the sealed frame.
func (p *Post) Clear() {
	if b := &p.sealed; len(b.letters) > 0 {
		clear(b.chains)
		b.arena, b.letters = b.arena[:0], b.letters[:0]
	}
}

// Sight reports whether a client sees an entity, and whether in its innermost ring.
type Sight interface {
	Sees(ecs.Entity) (seen, near bool)
}

// Sort queues one client's reliable events, and sets its unreliable ones aside for
// [Post.Write] and [Post.Drop]. It returns false if the client has fallen too far behind.
func (p *Post) Sort(seat *ecs.Seat, sight Sight, lane *stream.Sender) (keepingUp bool) {
	shared, private := p.sealed.chains[0].first, p.sealed.chains[seat.ID()].first
	for shared != 0 || private != 0 {
		next := &shared
		if shared == 0 || private != 0 && private < shared {
			next = &private
		}
		l := &p.sealed.letters[*next-1]
		*next = l.next
		switch {
		case !l.isFor(seat, sight):
		case l.info.IsReliable():
			if lane.Backlog() > backlogOf(p.limits.FromServer) {
				return false
			}
			lane.Queue(p.sealed.arena.bytes(l.encoded))
			p.Stats.Sent++
		case l.info.Delivery&ecs.Low != 0 && p.Poor(seat):
			p.Stats.Shed++
		default:
			p.unreliable = append(p.unreliable, l)
		}
	}
	return true
}

func (l *letter) isFor(seat *ecs.Seat, sight Sight) bool {
	if l.to.Except == seat {
		return false
	}
	switch l.to.Reach {
	case ecs.ReachAll:
		return true
	case ecs.ReachSeat:
		return l.to.Seat == seat
	case ecs.ReachTeam:
		return l.to.Team == seat.Team
	}
	seen, near := sight.Sees(l.to.Entity)
	return near || seen && l.to.Reach == ecs.ReachSeeing
}

// Write writes the sorted client's unreliable events of one priority, in order,
// until only keep bits of credit are left. The rest wait for another call.
func (p *Post) Write(out *stream.Outbox, priority ecs.Delivery, keep int) {
	waiting := p.unreliable[:0]
	for _, l := range p.unreliable {
		if l.info.Delivery&priority != 0 && out.Credit() > keep && out.Room(stream.TagBits+l.bits) > 0 {
			p.sealed.arena.writeUnreliable(&out.Writer, l.encoded)
			p.Stats.Sent++
		} else {
			waiting = append(waiting, l)
		}
	}
	p.unreliable = waiting
}

// Drop gives up on the sorted client's unreliable events that still wait.
func (p *Post) Drop() {
	p.Stats.Dropped += uint64(len(p.unreliable))
	p.unreliable = p.unreliable[:0]
}
