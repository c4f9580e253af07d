package replication

import (
	"math"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/internal/sparse"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// maxSilence is how long a client may acknowledge nothing before it is sent full state.
	maxSilence = time.Second
	// firstRecordBits is the guess at a record's size before any has been sent.
	firstRecordBits = 96
	usualDeliveries = 192
)

// Viewer is the server's record of what one client holds. It grows with what the client sees.
type Viewer struct {
	// Divisor makes the outer rings so many times slower, up to 8.
	Divisor int

	view    interest.View
	frames  *ecs.Frames
	conn    *transport.Conn
	delay   time.Duration // from a frame's tick to its snapshot
	ledgers sparse.Table[ledger]
	flight  stream.Flight[delivery]

	// Baselines come from the frames from floor to settled, whose packets' fates are all known.
	floor, settled uint64
	frame          uint64 // the newest sent
	newestAck      uint64
	ackedAt        time.Duration
	resyncedAt     time.Duration

	// waiting pages have stale slots whose turn will come; backlog pages, slots
	// that are overdue, the near ones apart.
	waiting bitset.BitSet
	backlog [2]bitset.BitSet
	rotors  [2]sparse.Rotor
	auditor sparse.Rotor
	// hogged says that the player's own entities took a whole snapshot, so in the next they wait their turn.
	hogged     bool
	auditDue   bool
	recordBits int // a running mean
	fitted     int // the records in the last snapshot, if it used up the budget
}

// delivery is the records or removals of one page in one packet.
type delivery struct {
	frame, slots uint64
	page         int32
	removal      bool
}

// NewViewer returns the record for a client that holds nothing yet.
func NewViewer(now time.Duration, seat *ecs.Seat, conn *transport.Conn) *Viewer {
	return &Viewer{view: interest.View{Seat: seat}, conn: conn, ackedAt: now, recordBits: firstRecordBits, fitted: math.MaxInt, flight: stream.Flight[delivery]{Usual: usualDeliveries}}
}

// Resync sends the client's whole view again in full. It heeds one call a
// second, and reports whether this was one.
func (v *Viewer) Resync(now time.Duration) bool {
	if now-v.resyncedAt < time.Second {
		return false
	}
	v.resyncedAt = now
	for page := range v.ledgers.Pages.EachSet() {
		l := v.dated(int(page))
		l.forget(l.known)
		v.waiting.Set(page)
	}
	return true
}

// settle applies the acknowledgements that have arrived.
func (v *Viewer) settle(now time.Duration, frame uint64) {
	v.view.RTT, v.view.Divisor = v.conn.RTT()+v.delay, v.Divisor
	v.Recall()
	v.frame, v.settled = frame, frame-1
	if oldest := v.flight.Oldest(); oldest != nil {
		v.settled = oldest.frame - 1
	}
	if newest := v.conn.NewestAcked(); newest != v.newestAck {
		v.newestAck, v.ackedAt = newest, now
	} else if now-v.ackedAt >= maxSilence {
		v.floor = frame
	}
}

// catchUp takes into a ledger the changes up to a frame that it missed while its
// page dozed. They are to values alone, since any other wakes a page for all.
func (v *Viewer) catchUp(number int, l *ledger, last uint64) {
	if l.dated >= last || l.known == 0 || v.frames.At(last).Pages[number].Frame <= l.dated {
		return
	}
	for frame := max(l.dated, last-min(last, interest.MaxDoze)) + 1; frame <= last; frame++ {
		page := v.frames.At(frame).Pages[number]
		if page.Frame != frame {
			continue
		}
		if woken := l.pick(&page.Changes.Values) & l.known &^ l.stale; woken != 0 {
			l.date(frame)
			l.rest(v.settledAge(frame), woken)
			l.stale |= woken
		}
		l.moving |= l.pick(&page.Changes.Motion) & l.known
	}
}

// dated returns the ledger of a page, brought up to the newest frame sent.
func (v *Viewer) dated(page int) *ledger {
	l := v.ledgers.Find(page)
	v.catchUp(page, l, v.frame)
	l.date(v.frame)
	return l
}

// deliver notes that the packet numbered seq carries records of the present frame.
func (v *Viewer) deliver(seq uint64, page int, slots uint64) {
	if last := v.flight.Last(seq); last != nil && int(last.page) == page && !last.removal {
		last.slots |= slots
		return
	}
	v.flight.Add(seq, delivery{frame: v.frame, slots: slots, page: int32(page)})
}

// settledAge returns the age of the newest frame that may be a baseline; FrameRing if none may.
func (v *Viewer) settledAge(frame uint64) int {
	if v.settled < v.floor {
		return ecs.FrameRing
	}
	return int(min(frame-min(v.settled, frame-1), ecs.FrameRing))
}

// usableAges returns the set of ages that may be baselines.
func (v *Viewer) usableAges(frame uint64) uint32 {
	oldest := min(frame-v.floor, ecs.FrameRing-1)
	return uint32((uint64(2)<<oldest - 1) &^ (1<<v.settledAge(frame) - 1))
}

// file notes what a page still needs after a frame.
func (v *Viewer) file(page int, l *ledger, near, unconfirmed uint64) {
	late, lateNear := l.overdue|l.leaving != 0, l.overdue&near|l.leaving != 0
	v.waiting.SetTo(uint(page), !late && l.stale != 0 || unconfirmed != 0)
	v.backlog[0].SetTo(uint(page), lateNear)
	v.backlog[1].SetTo(uint(page), late && !lateNear)
	if l.known|l.stale|l.leaving == 0 {
		v.ledgers.Delete(page)
	}
}
