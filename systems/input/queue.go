package input

import "math/bits"

// queueTicks is how far a queue sees, ahead and back.
const queueTicks = 64

// queue holds the inputs whose ticks have yet to come, and remembers which past
// ticks had one. An input takes the lowest free place, so the few that usually
// wait stay in the same cache lines, as those of a ring would not.
type queue struct {
	done uint64 // the last tick simulated
	// Bit n of past is for the tick n before done, and of ahead for the tick n+1 after it.
	past, ahead uint64
	taken       uint64 // the places in use
	records     []int32
	stride      int
	places      [queueTicks]uint8 // by tick
}

// A record is how an input arrived, and then its lanes.
type record []int32

// The first lanes of a record. The times are those of an [Arrival], in [SubTicks].
const (
	waitLane = iota
	detourLane
	rejectedLane
	fateLanes
)

func (r record) lanes() []int32 { return r[fateLanes:] }

func (r record) rejected() bool { return r[rejectedLane] != 0 }

func newQueue(lanes, leadTicks int) queue {
	return queue{stride: fateLanes + lanes, records: make([]int32, (fateLanes+lanes)*leadTicks)}
}

// advance notes that all ticks up to done have been simulated.
func (q *queue) advance(done uint64) {
	for ; q.done < done && q.past|q.ahead != 0; q.done++ {
		q.taken &^= q.ahead & 1 << (q.places[(q.done+1)%queueTicks] % queueTicks)
		q.past, q.ahead = q.past<<1|q.ahead&1, q.ahead>>1
	}
	q.done = max(q.done, done)
}

// came reports whether a tick within sight has had an input.
func (q *queue) came(tick uint64) bool {
	return (q.past>>(q.done-tick)|q.ahead>>(tick-q.done-1))&1 != 0
}

// find returns the record for a tick to come, or nil.
func (q *queue) find(tick uint64) record {
	if q.ahead>>(tick-q.done-1)&1 == 0 {
		return nil
	}
	return q.at(q.places[tick%queueTicks])
}

// add makes a record for a tick to come that has none.
func (q *queue) add(tick uint64) record {
	place := uint8(bits.TrailingZeros64(^q.taken))
	q.taken, q.ahead, q.places[tick%queueTicks] = q.taken|1<<place, q.ahead|1<<(tick-q.done-1), place
	return q.at(place)
}

func (q *queue) at(place uint8) record { return q.records[int(place)*q.stride:][:q.stride] }

// cameLate notes an input for a tick that is done.
func (q *queue) cameLate(tick uint64) { q.past |= 1 << (q.done - tick) }
