package replica

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	usualRemovals = 16
	usualStates   = 4
)

// Viewer is what one client is owed.
type Viewer struct {
	// Divisor lets through only one in so many of each replica's deltas.
	Divisor int

	seat     *ecs.Seat
	number   uint64
	owed     []subscription // by rank, the head of a ring of those that wait, oldest first
	removals []uint16
}

// subscription is one viewer's place in one replica's history.
type subscription struct {
	replica  *Replica
	viewer   *Viewer
	revision uint64 // that it has been sent
	next     uint64 // the frame from which it may be sent another delta

	before, after *subscription // in its viewer's ring, while it is owed
	begun, resend bool
}

func newViewer(seat *ecs.Seat, number uint64, ranks int) *Viewer {
	v := &Viewer{Divisor: 1, seat: seat, number: number, owed: make([]subscription, ranks), removals: make([]uint16, 0, usualRemovals)}
	for i := range v.owed {
		v.owed[i].before, v.owed[i].after = &v.owed[i], &v.owed[i]
	}
	return v
}

func (sub *subscription) owe() {
	if sub.after == nil {
		head := &sub.viewer.owed[sub.replica.Kind.rank]
		sub.before, sub.after = head.before, head
		head.before.after, head.before = sub, sub
	}
}

func (sub *subscription) settle() {
	if sub.after != nil {
		sub.before.after, sub.after.before = sub.after, sub.before
		sub.before, sub.after = nil, nil
	}
}

// onCadence reports whether a viewer takes a replica's delivery of a number: one
// in every divisor, staggered by seat.
func onCadence(delivery uint64, divisor int, seat ecs.SeatID) bool {
	return divisor <= 1 || (delivery+uint64(seat))%uint64(divisor) == 0
}

// Send queues what a viewer is owed, the highest priority first, until about
// room bytes wait in its channel. The rest stays owed, and goes on coalescing.
func (s *Service) Send(v *Viewer, lane *stream.Sender, room int) {
	for _, slot := range v.removals {
		lane.Queue(s.encoder.removal(slot))
	}
	v.removals = v.removals[:0]
	for rank := range v.owed {
		head := &v.owed[rank]
		for sub := head.after; sub != head && lane.Unsent() < room; {
			after := sub.after
			if s.send(sub, lane) {
				sub.settle()
			}
			sub = after
		}
	}
}

// send reports whether the subscription is now up to date.
func (s *Service) send(sub *subscription, lane *stream.Sender) bool {
	r, v := sub.replica, sub.viewer
	switch {
	case !sub.begun || sub.resend:
		// A newcomer gets the exact value, so the others are owed their deadbands' drift.
		if r.written || r.cells.Drifting || r.cells.Revision == 0 {
			s.commit(r, true)
		}
		lane.Queue(s.encoder.encode(r, snapshot, 0))
		sub.begun, sub.resend = true, false
	case sub.revision == r.cells.Revision:
	case s.frame < sub.next || !onCadence(s.frame/r.Kind.Period, v.Divisor, v.seat.ID()):
		return false
	default:
		lane.Queue(s.encoder.encode(r, delta, sub.revision))
		sub.next = s.frame + r.Kind.Period
	}
	sub.revision = r.cells.Revision
	return true
}

// encoder encodes each message of a frame once, for all the viewers in the same state.
type encoder struct {
	arena     []byte
	era       uint64
	encodings uint64
}

// sharedEncodings is a replica's messages of one revision in one frame.
type sharedEncodings struct {
	era, revision uint64
	messages      []sharedMessage
}

type sharedMessage struct {
	verb       verb
	since      uint64
	start, end int
}

func (e *encoder) reset() { e.arena, e.era = e.arena[:0], e.era+1 }

// Encodings returns how many snapshots and deltas have been encoded.
func (s *Service) Encodings() uint64 { return s.encoder.encodings }

func (e *encoder) begin(bits int) (w codec.Writer) {
	e.arena = slices.Grow(e.arena, (maxHeaderBits+bits)/8+1+codec.Slack)
	w.Reset(e.arena[len(e.arena):cap(e.arena)])
	return w
}

func (e *encoder) removal(slot uint16) []byte {
	w := e.begin(0)
	writeHeader(&w, removal, int(slot))
	return w.Bytes()
}

func (e *encoder) encode(r *Replica, v verb, since uint64) []byte {
	shared := &r.shared
	if shared.era != e.era || shared.revision != r.cells.Revision {
		*shared = sharedEncodings{e.era, r.cells.Revision, shared.messages[:0]}
	}
	for _, m := range shared.messages {
		if m.verb == v && m.since == since {
			return e.arena[m.start:m.end]
		}
	}
	w := e.begin(r.cells.Size())
	if writeHeader(&w, v, int(r.ID.Slot)); v == snapshot {
		w.Gamma(uint32(r.Kind.id))
		w.Gamma(uint32(len(r.Name)))
		w.Octets([]byte(r.Name))
	}
	r.cells.Write(&w, since)
	m := sharedMessage{v, since, len(e.arena), len(e.arena) + len(w.Bytes())}
	e.arena, shared.messages, e.encodings = e.arena[:m.end], append(shared.messages, m), e.encodings+1
	return w.Bytes()
}
