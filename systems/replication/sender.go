package replication

import (
	"math"
	"math/bits"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/stream"
)

// Sender is the replication pass of one session.
type Sender struct {
	Stats Stats
	// Tap, if set, is shown the records that are sent.
	Tap *Tap

	frames     *ecs.Frames
	interest   *interest.Pass
	encoder    encoder
	frame      *ecs.Frame
	priorities priorityPool
	tallies    [16]tally

	// The snapshot being written.
	viewer          *Viewer
	out             *stream.Outbox
	usable          uint32
	offers          []offer
	section         section
	pages           bitset.BitSet
	wanted, records int
	bitsBefore      uint64
}

// Stats counts a session's entity stream.
type Stats struct {
	// Due is the entity updates whose turn came in a page that changed, whether or not they changed too.
	Due uint64
	// Pages is the pages looked at, once for each viewer.
	Pages uint64
	// Records is those sent, and Full the part of them that had no baseline.
	Records, Full uint64
	// Bits is the size of all records, removals and audits, with their framing.
	Bits uint64
}

// offer is the slots of one page that a client should be sent.
type offer struct {
	page         int
	wanted, near uint64
	// ahead is the slots that the client predicts, and echo those of them that are sent though unchanged.
	ahead, echo uint64
}

// NewSender returns the replication pass for a world's frames.
func NewSender(frames *ecs.Frames) *Sender {
	return &Sender{frames: frames, interest: interest.NewPass(frames), encoder: newEncoder(frames)}
}

// Prepare takes in the newest frame. It must be called once for each, and then
// [Sender.Begin] once for every viewer.
func (s *Sender) Prepare() {
	s.frame = s.frames.Newest()
	s.interest.Prepare()
	s.encoder.reset()
}

// Deferrable reports whether the game lets [Sender.Begin] wait for a later tick than the frame's.
func (s *Sender) Deferrable() bool { return s.interest.Deferrable() }

// Aim fixes a viewer's place and team at the frame's tick, for a snapshot that is sent so much later.
func (s *Sender) Aim(v *Viewer, delay time.Duration) {
	v.delay = delay
	s.interest.Aim(&v.view)
}

// Begin starts a client's snapshot with the entities that it predicts, so that
// no budget delays them. It reports whether all of those fit the open packet,
// which then tells the client their whole state. [Sender.Finish] must follow.
func (s *Sender) Begin(now time.Duration, v *Viewer, out *stream.Outbox) (complete bool) {
	v.frames = s.frames
	v.settle(now, s.frame.Number)
	s.viewer, s.out, s.usable, s.records, s.bitsBefore = v, out, v.usableAges(s.frame.Number), 0, s.Stats.Bits
	s.wanted, s.section = s.gather(), section{}

	first, complete := out.Seq(), true
	controlledPage, controlledSlot := v.view.Seat.Controls().Page()
	for i := range s.offers {
		if o := &s.offers[i]; o.page == controlledPage && !v.hogged {
			s.sendRecords(o, o.wanted&(1<<controlledSlot))
		}
	}
	for i := range s.offers {
		o := &s.offers[i]
		// Past a packet's worth, a player's army competes for the budget with all else.
		if o.wanted&o.ahead != 0 && !v.hogged && out.Seq() == first && bits.OnesCount64(o.wanted&o.ahead)*v.recordBits <= out.Credit()/2 {
			s.sendRecords(o, o.wanted&o.ahead)
		}
		complete = complete && o.wanted&o.ahead == 0
		s.sendRemovals(o.page)
	}
	return complete && out.Seq() == first && out.Credit() > 0
}

// Finish writes what else the client is owed, as far as its budget allows.
func (s *Sender) Finish() {
	v, out := s.viewer, s.out
	if out.Credit() > 0 || s.records > 0 {
		v.hogged = out.Credit() <= 0
	}
	s.audit()
	if affordable := min(out.Credit()/v.recordBits, v.fitted); s.wanted > affordable {
		s.sendByPriority(affordable)
	} else {
		for i := range s.offers {
			s.sendRecords(&s.offers[i], s.offers[i].wanted)
		}
	}
	if v.fitted = math.MaxInt; out.Credit() <= 0 {
		v.fitted = s.records
	}

	for i := range s.offers {
		o := &s.offers[i]
		l := v.ledgers.Find(o.page)
		l.postpone(o.wanted &^ o.echo)
		s.priorities.reclaim(l)
		v.file(o.page, l, o.near, o.ahead&l.heldNow())
	}
	if s.records > 0 {
		v.recordBits = (v.recordBits+int(s.Stats.Bits-s.bitsBefore)/s.records)/2 + 1
	}
}

// Sees reports whether the client of the snapshot being written has e in view,
// or loses it in this frame; and whether in its innermost ring.
func (s *Sender) Sees(e ecs.Entity) (seen, near bool) {
	number, slot := e.Page()
	l := s.viewer.ledgers.Find(number)
	if l == nil {
		return false, false
	}
	holds := func(page *ecs.Page) bool {
		return page != nil && page.Alive>>slot&1 != 0 && uint32(page.Generations[slot]) == e.Generation()
	}
	seen = (l.known|l.stale)>>slot&1 != 0 && holds(s.frame.Pages[number]) ||
		l.left>>slot&1 != 0 && l.dated == s.frame.Number && holds(s.frames.At(s.frame.Number-1).Page(number))
	return seen, seen && l.near>>slot&1 != 0
}

// gather brings the viewer's ledgers up to date, lists its offers and counts their entities.
func (s *Sender) gather() (wanted int) {
	v, frame := s.viewer, s.frame.Number
	settledAge := v.settledAge(frame)
	s.offers = s.offers[:0]
	v.ledgers.PrefetchIndex()
	v.ledgers.Span(len(s.frame.Pages), &v.waiting, &v.backlog[0], &v.backlog[1])
	sights := s.interest.Look(&v.view, &v.waiting, s.owedPages())
	// Asking for all at once would overflow the processor's queue.
	const ahead = 4
	for i := range min(ahead, len(sights)) {
		v.ledgers.Prefetch(sights[i].Page)
	}
	s.Stats.Pages += uint64(len(sights))
	for i := range sights {
		if i+ahead < len(sights) {
			v.ledgers.Prefetch(sights[i+ahead].Page)
		}
		sight := &sights[i]
		if sight.Visible == 0 && v.ledgers.Find(sight.Page) == nil {
			v.waiting.Clear(uint(sight.Page))
			continue
		}
		l, page := v.ledgers.Ensure(sight.Page), s.frame.Pages[sight.Page]
		v.catchUp(sight.Page, l, frame-1)
		l.date(frame)
		if v.Divisor > 1 {
			sight.Due = sight.Due&sight.Near | l.slow(sight.Due&^sight.Near, v.Divisor, int(v.view.Seat.ID())%v.Divisor)
		}
		s.offers = append(s.offers, offer{})
		o := &s.offers[len(s.offers)-1]
		o.page, o.wanted, o.near, o.ahead = sight.Page, l.update(page, sight, settledAge), sight.Near, sight.Owned&page.Ahead&sight.Visible
		// A predicting client takes silence to mean no change, so a change is repeated until it is confirmed.
		if quiet := o.ahead &^ o.wanted; quiet != 0 {
			o.echo = s.unconfirmed(o.page, quiet, settledAge)
			o.wanted |= o.echo
		}
		wanted += bits.OnesCount64(o.wanted)
		if page.Frame == frame {
			s.Stats.Due += uint64(bits.OnesCount64(sight.Due))
		}
	}
	return wanted
}

// unconfirmed returns the slots that have changed in frames whose packets may yet be lost.
func (s *Sender) unconfirmed(number int, slots uint64, settledAge int) (changed uint64) {
	for age := range uint64(min(settledAge, int(s.frame.Number))) {
		if page := s.frames.At(s.frame.Number - age).Page(number); page != nil && page.Frame == s.frame.Number-age {
			changed |= page.Changes.Values[ecs.ToOwner] | page.Changes.Shape[ecs.ToOwner] | page.Changes.Replaced
		}
	}
	return changed & slots
}

// sendRecords sends some of an offer's slots, and strikes those that fit from it.
func (s *Sender) sendRecords(o *offer, slots uint64) {
	if slots == 0 {
		return
	}
	l := s.viewer.ledgers.Find(o.page)
	var sent uint64
	for slots != 0 && s.out.Credit() > 0 {
		f, cohort := l.cohort(slots, s.usable&l.filled)
		sent |= s.sendCohort(o.page, f, cohort)
		slots ^= cohort
	}
	if sent != 0 {
		l.sent(sent)
		o.wanted &^= sent
	}
}

// sendCohort writes a batch of records, or several if they span packets.
func (s *Sender) sendCohort(page int, f form, slots uint64) (sent uint64) {
	records := s.encoder.records(page, f, slots)
	for left := slots; left != 0; left = slots &^ sent {
		room := s.out.Room(maxBatchBits + maxGapBits + records.size(bits.TrailingZeros64(left)))
		if room == 0 {
			break
		}
		batch, start, seq := records.fitting(left, room-maxBatchBits), s.out.Len(), s.out.Seq()
		s.openBatch(section{seq, page, start})
		records.heading.then(listCode(batch)).write(&s.out.Writer)
		records.splice(&s.out.Writer, s.encoder.source(), batch)
		s.out.Bool(false)
		s.section = section{seq, page, s.out.Len()}
		s.viewer.deliver(seq, page, batch)
		s.Stats.Bits += uint64(s.out.Len() - start)
		sent |= batch
	}
	if s.Tap != nil {
		s.Tap.note(f, records, sent)
	}
	count := bits.OnesCount64(sent)
	s.records += count
	s.Stats.Records += uint64(count)
	if f.full() {
		s.Stats.Full += uint64(count)
	}
	return sent
}

// section is where the last batch of records ended, with a 0 bit for no more.
type section struct {
	seq       uint64
	page, end int
}

// openBatch continues the last section if it is of this page and nothing has followed it, or starts one.
func (s *Sender) openBatch(here section) {
	if s.section != here {
		pageCode(stream.Records, here.page).write(&s.out.Writer)
		return
	}
	s.out.Truncate(s.out.Len() - 1)
	s.out.Bool(true)
}

func (s *Sender) sendRemovals(page int) {
	l := s.viewer.ledgers.Find(page)
	count := bits.OnesCount64(l.leaving)
	if count == 0 || s.out.Room(maxPageBits+maxListBits+count*maxGapBits) == 0 {
		return
	}
	start := s.out.Len()
	pageCode(stream.Removals, page).then(listCode(l.leaving)).write(&s.out.Writer)
	for left, next := l.leaving, 0; left != 0 && count > 1; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		gapCodes[slot-next].write(&s.out.Writer)
		next = slot + 1
	}
	s.viewer.flight.Add(s.out.Seq(), delivery{s.frame.Number, l.leaving, int32(page), true})
	s.Stats.Bits += uint64(s.out.Len() - start)
	l.leaving = 0
}
