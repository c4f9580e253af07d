package replication

import (
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// auditTries is how many pages are tried in a frame, if some hold nothing to audit.
const auditTries = 4

// audit sends, about twice a second, a checksum of one page as the client must
// hold it in the newest settled frame, and the slots outside which it may hold
// nothing. Pages take turns.
func (s *Sender) audit() {
	v, frame := s.viewer, s.frame.Number
	// An odd period meets every phase of the usual slow rings.
	period := uint64(max(s.frames.World().Game().Rates().Replicate/2-1, 1) | 1)
	v.auditDue = v.auditDue || (frame+uint64(v.view.Seat.ID()))%period == 0
	age := v.settledAge(frame)
	if !v.auditDue || age == ecs.FrameRing || v.ledgers.Pages.None() {
		return
	}
	for range auditTries {
		number := int(v.auditor.Next(&v.ledgers.Pages))
		l := v.dated(number)
		l.rest(age, 0)
		if l.filled&(1<<age) != 0 && *l.heldAt(age) != 0 {
			v.auditDue = !s.writeAudit(number, l, age)
			return
		}
	}
}

func (s *Sender) writeAudit(number int, l *ledger, age int) bool {
	if s.out.Room(maxAuditBits) == 0 {
		return false
	}
	slots, page := *l.heldAt(age), s.frames.At(l.dated - uint64(age)).Pages[number]
	var sum uint32
	for audience := range ecs.Audiences {
		sum += s.checksum(number, page, audience, slots&l.slotsOf(audience))
	}
	start := s.out.Len()
	pageCode(stream.Audit, number).write(&s.out.Writer)
	s.out.Gamma(uint32(age))
	writeSlots(&s.out.Writer, slots)
	allowed := l.known | l.stale | l.leaving
	for d := range s.viewer.flight.All {
		if d.removal && int(d.page) == number {
			allowed |= d.slots
		}
	}
	if s.out.Bool(allowed != slots); allowed != slots {
		writeSlots(&s.out.Writer, allowed)
	}
	s.out.Bits(uint64(sum%(1<<checksumBits)), checksumBits)
	s.Stats.Bits += uint64(s.out.Len() - start)
	return true
}

// tally holds the sums of one version of a page for one audience, for all the viewers who audit it.
type tally struct {
	of     version
	summed uint64
	sums   [wire.PageSize]uint32
}

type version struct {
	page     int
	frame    uint64
	audience ecs.Audience
}

func (s *Sender) checksum(number int, page *ecs.Page, audience ecs.Audience, slots uint64) (total uint32) {
	if slots == 0 {
		return 0
	}
	t := &s.tallies[(uint64(number)*5+page.Frame+uint64(audience)*8)%uint64(len(s.tallies))]
	if of := (version{number, page.Frame, audience}); t.of != of {
		t.of, t.summed = of, 0
	}
	if missing := slots &^ t.summed; missing != 0 {
		t.add(page, s.encoder.layers[audience], missing)
	}
	for _, sum := range &t.sums {
		total, slots = total+sum&-uint32(slots&1), slots>>1
	}
	return total
}

// add goes lane by lane, so that the entities' sums grow side by side.
func (t *tally) add(page *ecs.Page, layers []layer, slots uint64) {
	t.summed |= slots
	sums := &t.sums
	var listed [wire.PageSize]uint8
	for _, slot := range appendSlots(listed[:0], slots) {
		sums[slot&lastSlot] = checksumSeed(int(slot), uint32(page.Generations[slot&lastSlot]))
	}
	for i := range layers {
		rows, having := page.Layers[layers[i].index], appendSlots(listed[:0], page.Has[layers[i].component]&slots)
		for lane := range rows {
			row := &rows[lane]
			for _, slot := range having {
				sums[slot&lastSlot] = mix(sums[slot&lastSlot], row[slot&lastSlot])
			}
		}
	}
}

func appendSlots(to []uint8, slots uint64) []uint8 {
	for ; slots != 0; slots &= slots - 1 {
		to = append(to, uint8(bits.TrailingZeros64(slots)))
	}
	return to
}

// ReadAudit checks the mirror against a section that follows its tag.
func (m *Mirror) ReadAudit(r *codec.Reader, frame uint64) error {
	page, ok := readPage(r)
	age := uint64(r.Gamma())
	slots := readSlots(r)
	allowed := slots
	if r.Bool() {
		allowed = readSlots(r)
	}
	expected := uint32(r.Bits(checksumBits))
	if r.Err() != nil || !ok || age > frame {
		return stream.ErrMalformed
	}
	for ghosts := ^allowed; ghosts != 0 && frame == m.newest; ghosts &= ghosts - 1 {
		if t := m.find(page, bits.TrailingZeros64(ghosts)); t != nil && t.Alive() {
			t.removed = frame + 1
			m.list(t)
			return ErrDesync
		}
	}
	var total uint32
	for ; slots != 0; slots &= slots - 1 {
		slot := bits.TrailingZeros64(slots)
		t := m.find(page, slot)
		sample := t.baseline(frame-age, t.len())
		if sample < 0 {
			return m.lacking(frame)
		}
		sum := checksumSeed(slot, t.Entity.Generation())
		for _, lane := range t.sample(sample) {
			sum = mix(sum, lane)
		}
		total += sum
	}
	if total%(1<<checksumBits) != expected {
		return ErrDesync
	}
	return nil
}
