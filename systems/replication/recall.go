package replication

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
)

// Recall takes the packets that the client has reported missing out of the record.
func (v *Viewer) Recall() {
	for d := v.flight.NextLost(v.conn); d != nil; d = v.flight.NextLost(v.conn) {
		if d.removal {
			l := v.ledgers.Ensure(int(d.page))
			l.leaving |= d.slots &^ l.known
			l.restate(d.slots)
			v.backlog[0].Set(uint(d.page))
		} else if l := v.ledgers.Find(int(d.page)); l != nil {
			l.lost(d.frame, d.slots)
		}
		v.waiting.Set(uint(d.page))
	}
}

// Pages returns the pages of which the client holds anything. The caller must not change it.
func (v *Viewer) Pages() *bitset.BitSet { return &v.ledgers.Pages }

// Holds returns the slots of a page that the client has been sent, and those that it owns.
func (v *Viewer) Holds(page int) (known, owned uint64) {
	if l := v.ledgers.Find(page); l != nil {
		return l.known, l.owned
	}
	return 0, 0
}

// Trail returns the frames in which the client has the state of a slot that it
// [Viewer.Holds], as a set of ages before the newest frame, which it may yet await.
func (v *Viewer) Trail(page, slot int, newest uint64) (ages uint64) {
	l := v.upToDate(page)
	var places uint32 // in the ring, the first highest
	for _, held := range &l.held {
		places = places<<1 | uint32(held>>(slot&lastSlot)&1)
	}
	ages = uint64(bits.RotateLeft32(places, int(l.dated%ecs.FrameRing)+1) & l.filled)
	// In a slowed ring the client may still draw from an older sample, for which the oldest frame stands in.
	if ages != 0 {
		ages |= l.elder >> slot & 1 << (ecs.FrameRing - 1)
	}
	// What was forgotten is taken to have been sent in every frame, or a new component would make its entity unhittable.
	if l.amnesic>>slot&1 != 0 && v.frame-l.forgotAt < ecs.FrameRing {
		ages |= 1<<ecs.FrameRing - 1<<bits.Len64(ages)
	}
	const oldest = 1 << (ecs.FrameRing - 1)
	if ages <<= newest - v.frame; ages > oldest {
		ages = ages%oldest | oldest
	}
	return ages
}

// Unsampled returns the slots of a page that the client [Viewer.Holds], but not in any of a span of recent frames.
func (v *Viewer) Unsampled(page int, first, last uint64) uint64 {
	l := v.upToDate(page)
	slots := l.known
	for frame := first; frame <= last && slots != 0; frame++ {
		if age := v.frame - frame; l.filled>>age&1 != 0 {
			slots &^= *l.heldAt(int(age))
		}
	}
	return slots
}

func (v *Viewer) upToDate(page int) *ledger {
	l := v.dated(page)
	l.rest(int(min(v.frame-v.settled, ecs.FrameRing)), 0)
	return l
}
