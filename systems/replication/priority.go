package replication

import (
	"math"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
)

// minContenders is how many overdue entities of unchanging pages compete in a
// frame. Taking turns keeps the cost of a long backlog, such as a join to a huge
// world, in proportion to what can be sent.
const minContenders = 128

// impatience compounds priority each frame, so that even the least urgent entity waits seconds, not minutes.
const impatience = 1.02

// owedPages returns the pages of the backlog that compete in this frame.
func (s *Sender) owedPages() *bitset.BitSet {
	v := s.viewer
	s.pages.ClearAll()
	places := max(minContenders, s.out.Credit()/v.recordBits)
	for i := range v.backlog {
		// Each backlog gets one page at least, so that the near one cannot starve the other.
		for left := v.backlog[i].Count(); left > 0; left-- {
			page := v.rotors[i].Next(&v.backlog[i])
			s.pages.Set(page)
			l := v.ledgers.Find(int(page))
			if places -= bits.OnesCount64(l.overdue | l.leaving); places <= 0 {
				break
			}
		}
	}
	return &s.pages
}

// grade buckets a priority, eight to each doubling, so that choosing needs no sort.
func grade(priority float32) uint8 {
	const lowest = (127 - 12) << 3 // 2^-12
	return uint8(min(max(int(math.Float32bits(priority)>>20)-lowest, 0), math.MaxUint8))
}

// sendByPriority sends about so many of the offered entities: those that have
// gathered the most urgency while waiting.
func (s *Sender) sendByPriority(affordable int) {
	var census [math.MaxUint8 + 1]int32
	for _, o := range s.offers {
		if o.wanted != 0 {
			s.accumulate(o, &census)
		}
	}
	cutoff := math.MaxUint8
	for chosen := int(census[cutoff]); chosen <= max(affordable, 0) && cutoff > 0; chosen += int(census[cutoff]) {
		cutoff--
	}
	// The grade at the cutoff does not all fit, so it takes what the better ones leave.
	for _, least := range [...]int{cutoff + 1, cutoff} {
		for i := 0; i < len(s.offers) && s.out.Credit() > 0; i++ {
			o := &s.offers[i]
			s.sendRecords(o, s.viewer.ledgers.Find(o.page).graded(o.wanted, least))
		}
	}
}

func (s *Sender) accumulate(o offer, census *[math.MaxUint8 + 1]int32) {
	var urgency [wire.PageSize]float32
	s.interest.Urgency(&s.viewer.view, o.page, o.wanted, &urgency)
	l := s.viewer.ledgers.Find(o.page)
	if l.priority == nil {
		l.priority = s.priorities.take()
	}
	for left := o.wanted; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		l.priority[slot] = l.priority[slot]*(impatience*float32(l.overdue>>slot&1)) + urgency[slot]
		census[grade(l.priority[slot])]++
	}
}

// graded returns the slots whose priority has at least a grade.
func (l *ledger) graded(slots uint64, least int) (chosen uint64) {
	for ; slots != 0; slots &= slots - 1 {
		if slot := bits.TrailingZeros64(slots); int(grade(l.priority[slot])) >= least {
			chosen |= 1 << slot
		}
	}
	return chosen
}

// priorityPool lends accumulators to the ledgers that have overdue slots.
type priorityPool []*[wire.PageSize]float32

func (p *priorityPool) take() *[wire.PageSize]float32 {
	if len(*p) == 0 {
		return new([wire.PageSize]float32)
	}
	last := (*p)[len(*p)-1]
	*p = (*p)[:len(*p)-1]
	clear(last[:])
	return last
}

func (p *priorityPool) reclaim(l *ledger) {
	if l.priority != nil && l.overdue == 0 {
		*p, l.priority = append(*p, l.priority), nil
	}
}
