package stream

import (
	"slices"
	"time"
)

// Takeover tells a client that its session was restored, as a transport's notice.
type Takeover struct {
	// Tick is the last that the restored world had run.
	Tick uint64
	// Mark tells apart restores of the same tick.
	Mark uint16
	// Carried says that the client's connection came along.
	Carried bool
}

const markBits = 15

// NewTakeover returns the notice of a restore at a time.
func NewTakeover(now time.Duration, tick uint64) Takeover {
	return Takeover{Tick: tick, Mark: uint16(1 + now.Milliseconds()%(1<<markBits-1))}
}

// Pack returns the notice as a number, which is zero for the zero Takeover.
func (t Takeover) Pack() uint64 {
	packed := t.Tick<<(markBits+1) | uint64(t.Mark)<<1
	if t.Carried {
		packed++
	}
	return packed
}

// UnpackTakeover reads what [Takeover.Pack] returned.
func UnpackTakeover(packed uint64) Takeover {
	return Takeover{packed >> (markBits + 1), uint16(packed) >> 1, packed&1 != 0}
}

// Remainder is the bytes of a channel that one end has yet to be done with.
type Remainder struct {
	Start uint64
	Bytes []byte
	// Arrived is the ranges of Bytes that a receiver has, in order.
	Arrived [][2]int `json:",omitempty"`
}

// Handover returns what is not known to have arrived.
func (s *Sender) Handover() Remainder {
	return Remainder{Start: s.base, Bytes: slices.Clone(s.queue[s.base-s.start:])}
}

// Adopt makes the sender go on from another's handover, all of which it sends again.
func (s *Sender) Adopt(r Remainder) {
	*s = Sender{queue: r.Bytes, start: r.Start, base: r.Start, next: r.Start}
}

// Handover returns what has arrived and not been taken.
func (c *Receiver) Handover() Remainder {
	r := Remainder{Start: c.taken, Bytes: slices.Clone(c.bytes[c.taken-c.start:])}
	for _, s := range append([]span{{c.taken, c.whole}}, c.islands...) {
		r.Arrived = append(r.Arrived, [2]int{int(s.start - c.taken), int(s.end - c.taken)})
	}
	return r
}

// Adopt makes the receiver go on from another's handover.
func (c *Receiver) Adopt(r Remainder) error {
	*c = Receiver{bytes: r.Bytes, start: r.Start, taken: r.Start, whole: r.Start}
	for _, s := range r.Arrived {
		if s[0] < 0 || s[0] > s[1] || s[1] > len(r.Bytes) || r.Start >= 1<<62 {
			return ErrMalformed
		}
		c.add(span{r.Start + uint64(s[0]), max(r.Start+uint64(s[1]), c.whole)})
	}
	return nil
}

// HoldTime is how long after the last contact a server holds a seat, and a client tries to resume it.
const HoldTime = time.Minute
