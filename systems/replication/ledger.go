package replication

import (
	"math"
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/wire"
)

// ledger is what one client holds of one page. Each uint64 is a set of slots.
type ledger struct {
	known   uint64 // sent, and not removed since
	stale   uint64 // visible, and changed or lost since last sent
	moving  uint64 // moved since last sent, and so owed one more record to show where it stopped
	overdue uint64 // passed over when due, so it no longer waits for its turn
	leaving uint64 // owed a removal

	owned, teamed uint64
	near          uint64 // in the innermost ring, when last seen
	left          uint64 // gone in the frame of the ledger's date
	// amnesic is the slots whose baselines were dropped lately, though the client went on drawing them.
	amnesic uint64
	// elder is the slots that were held in a frame which has since left the ring.
	elder    uint64
	priority *[wire.PageSize]float32 // of the overdue slots

	// held says, for each recent frame, the slots whose state in that frame the
	// client has or has been sent. Bit n of filled says that the entry for n
	// frames before dated is in use.
	dated  uint64
	filled uint32
	held   [ecs.FrameRing]uint64

	// What follows is seldom read, and so is kept out of the cache lines above.
	forgotAt uint64
	// turns counts each slot's turns up to the divisor, one bit of the count in each word.
	turns [3]uint64
}

// date moves the ledger's clock to the present frame.
func (l *ledger) date(frame uint64) {
	passed := min(frame-l.dated, ecs.FrameRing)
	for ages := l.filled &^ (math.MaxUint32 >> passed); ages != 0; ages &= ages - 1 {
		l.elder |= *l.heldAt(bits.TrailingZeros32(ages))
	}
	l.filled <<= passed
	if frame != l.dated {
		l.dated, l.left = frame, 0
	}
}

// heldAt returns the entry for a frame so many before the ledger's date.
func (l *ledger) heldAt(age int) *uint64 { return &l.held[(l.dated-uint64(age))%ecs.FrameRing] }

// heldNow returns the slots sent in the ledger's newest frame.
func (l *ledger) heldNow() uint64 { return *l.heldAt(0) * uint64(l.filled&1) }

func (l *ledger) hold(age int, slots uint64) {
	if l.filled&(1<<age) != 0 {
		slots |= *l.heldAt(age)
	}
	*l.heldAt(age) = slots
	l.filled |= 1 << age
}

// rest notes that the entities which have not changed since the client got them
// are held in every settled frame since. One that wakes after any length of
// time then has baselines, and one that sleeps can be shot. Those waking
// are held in the later frames too, so that they share the baselines of the restless.
func (l *ledger) rest(settledAge int, waking uint64) {
	resting := l.known &^ l.stale
	if resting == 0 || settledAge >= ecs.FrameRing {
		return
	}
	for inFlight := l.filled & (1<<settledAge - 1); inFlight != 0; inFlight &= inFlight - 1 {
		resting &^= *l.heldAt(bits.TrailingZeros32(inFlight))
	}
	for age := 1; age < settledAge && resting&waking != 0 && uint64(age) <= l.dated; age++ {
		l.hold(age, resting&waking)
	}
	for age := settledAge; age < ecs.FrameRing && uint64(age) <= l.dated; age++ {
		if l.filled&(1<<age) != 0 {
			resting &^= *l.heldAt(age)
		}
		if resting == 0 {
			return
		}
		l.hold(age, resting)
	}
}

// forget drops every baseline of these slots, so that they are sent in full.
func (l *ledger) forget(slots uint64) {
	if slots == 0 {
		return
	}
	if l.dated-l.forgotAt >= ecs.FrameRing {
		l.amnesic = 0
	}
	l.amnesic, l.forgotAt = l.amnesic|slots, l.dated
	for ages := l.filled; ages != 0; ages &= ages - 1 {
		*l.heldAt(bits.TrailingZeros32(ages)) &^= slots
	}
	l.stale, l.elder = l.stale|slots, l.elder&^slots
}

// update takes in a frame's changes and returns the slots to send.
func (l *ledger) update(page *ecs.Page, sight *interest.Sight, settledAge int) (wanted uint64) {
	var changed, moved, replaced uint64
	reshaped := (l.owned ^ sight.Owned) | (l.teamed ^ sight.Teamed)
	l.owned, l.teamed = sight.Owned, sight.Teamed
	if page.Frame == l.dated {
		changed, moved, replaced = l.pick(&page.Changes.Values), l.pick(&page.Changes.Motion), page.Changes.Replaced
		reshaped |= l.pick(&page.Changes.Shape)
	}
	gone := l.known & (replaced | ^sight.Visible)
	l.forget(gone | l.known&reshaped)
	l.known, l.leaving, l.amnesic = l.known&^gone, l.leaving|gone, l.amnesic&^gone
	l.left, l.near = gone, sight.Near|l.near&gone
	if changed|l.stale&l.known != 0 {
		l.rest(settledAge, changed)
	}

	l.stale = (l.stale | changed | ^l.known) & sight.Visible
	// One that is back before its removal was sent has, for the client, moved.
	l.moving = (l.moving | moved | l.leaving) & sight.Visible &^ replaced
	l.overdue &= l.stale &^ replaced
	return l.stale & (sight.Due | l.overdue | reshaped | ^l.known)
}

// slow returns those of the slots whose turn it is that take it: one turn in
// every divisor. phase staggers viewers.
func (l *ledger) slow(due uint64, divisor, phase int) (taken uint64) {
	// A count wraps at or past the last turn, since the divisor may have just fallen.
	wraps := due
	for bit, counts := range l.turns {
		if (divisor-1)>>bit&1 != 0 {
			wraps &= counts
		} else {
			wraps |= counts & due
		}
	}
	carry, taken := due, due
	for bit, counts := range l.turns {
		l.turns[bit], carry = (counts^carry)&^wraps, counts&carry
		taken &= l.turns[bit] ^ (uint64(phase>>bit&1) - 1)
	}
	return taken
}

// pick takes, for each slot, the bit of the audience that the client is to it.
func (l *ledger) pick(sets *[ecs.Audiences]uint64) uint64 {
	return sets[ecs.ToOwner]&l.owned | sets[ecs.ToTeam]&l.teamed | sets[ecs.ToPublic]&^(l.owned|l.teamed)
}

// slotsOf returns the slots to which the client is this audience.
func (l *ledger) slotsOf(audience ecs.Audience) uint64 {
	switch audience {
	case ecs.ToOwner:
		return l.owned
	case ecs.ToTeam:
		return l.teamed
	default:
		return ^(l.owned | l.teamed)
	}
}

func (l *ledger) sent(slots uint64) {
	l.hold(0, slots)
	l.known |= slots
	l.leaving &^= slots // a record replaces whatever the client holds at its index
	l.stale &^= slots &^ l.moving
	l.moving &^= slots
	l.overdue &^= slots
}

// postpone notes slots that were due but did not fit.
func (l *ledger) postpone(slots uint64) { l.overdue |= slots }

func (l *ledger) lost(frame, slots uint64) {
	if age := l.dated - frame; age < ecs.FrameRing {
		*l.heldAt(int(age)) &^= slots
	}
	l.restate(slots)
}

// restate owes the client two records of those slots that it knows. It may lack the
// one before, and would then draw the entity moving on past where it has stopped.
func (l *ledger) restate(slots uint64) {
	l.stale |= slots & l.known
	l.moving |= slots & l.known
}

// cohort returns the form of the lowest of the slots, by the newest baselines
// that it has among the usable ages, and all of the slots that share that form.
func (l *ledger) cohort(slots uint64, usable uint32) (form, uint64) {
	first, audience := slots&-slots, ecs.ToPublic
	if l.owned&first != 0 {
		audience = ecs.ToOwner
	} else if l.teamed&first != 0 {
		audience = ecs.ToTeam
	}
	f, slots := formFor(audience), slots&l.slotsOf(audience)
	if first&l.known == 0 {
		return f, slots &^ l.known
	}
	for age, found := 0, 0; usable != 0; age, usable = age+1, usable>>1 {
		if usable&1 == 0 {
			continue
		}
		held := *l.heldAt(age)
		if held&first == 0 {
			slots &^= held
			continue
		}
		f, slots = f|form(age)<<(found*ageBits&31), slots&held
		if found++; found == baselines {
			break
		}
	}
	return f, slots
}
