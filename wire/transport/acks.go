package transport

import (
	"math"
	"math/bits"
	"time"
)

const (
	window      = 64   // packets that the replay window and one ack cover
	ackHistory  = 1024 // packets whose fate the sender remembers
	timeHistory = 256  // packets whose time of sending it remembers

	// narrowReach is how far a 16-bit number may run ahead of the peer's last report.
	narrowReach = 1 << 14

	holdUnit    = 16 * time.Microsecond
	holdUnknown = math.MaxUint16
)

// inbox records which of the peer's packets arrived. Bit i stands for packet newest-i.
type inbox struct {
	newest   uint64
	count    uint64
	seen     uint64
	accepted uint64
	arrived  time.Duration // when newest did
	wide     bool          // whether newest had a wide number, which its ack then needs too
}

// newInbox counts the numbers below 1 as seen and accepted, so that no packet
// can use them and the first bitmaps are as short as later ones.
func newInbox() inbox { return inbox{seen: math.MaxUint64, accepted: math.MaxUint64} }

func (in *inbox) screen(seq int64) Drop {
	switch age := int64(in.newest) - seq; {
	case age >= window:
		return DropTooOld
	case age >= 0 && in.seen>>age&1 != 0:
		return DropReplayed
	}
	return kept
}

func (in *inbox) record(now time.Duration, seq uint64, wide bool) {
	if seq > in.newest {
		in.seen <<= seq - in.newest
		in.accepted <<= seq - in.newest
		in.newest, in.arrived, in.wide = seq, now, wide
	}
	in.seen |= 1 << (in.newest - seq)
	in.count++
}

func (in *inbox) accept(seq uint64) { in.accepted |= in.seen & (1 << (in.newest - seq)) }

func (in *inbox) hold(now time.Duration) uint16 {
	return uint16(min(max(now-in.arrived, 0)/holdUnit, holdUnknown))
}

// outbox records what became of our packets.
type outbox struct {
	sent        uint64
	reported    uint64 // the highest that the peer has received
	newestAcked uint64 // the highest that it has accepted
	untimed     uint64 // packets up to this one were sent by another process
	smoothedRTT time.Duration
	latestRTT   time.Duration
	acked       [ackHistory / 64]uint64
	sentAt      [timeHistory]time.Duration
}

func (o *outbox) next(now time.Duration) uint64 {
	o.sent++
	*o.word(o.sent) &^= 1 << (o.sent % 64)
	o.sentAt[o.sent%timeHistory] = now
	return o.sent
}

func (o *outbox) word(seq uint64) *uint64 { return &o.acked[seq%ackHistory/64] }

// report takes in the acks of the peer's newest packet, unless they are false.
func (o *outbox) report(now time.Duration, h *header) bool {
	ack := h.fullAck(o.reported)
	if ack > o.sent {
		return false
	}
	age := o.sent - ack
	if ack > max(o.reported, o.untimed) && age < timeHistory && h.hold != holdUnknown {
		o.measure(now - o.sentAt[ack%timeHistory] - time.Duration(h.hold)*holdUnit)
	}
	o.reported = ack

	accepted := h.accepted & (1<<ack - 1) // there is no packet below 1
	if accepted != 0 {
		o.newestAcked = max(o.newestAcked, ack-uint64(bits.TrailingZeros64(accepted)))
	}
	if age < ackHistory {
		ascending := bits.Reverse64(accepted & (1<<(ackHistory-age) - 1))
		first := ack - (window - 1)
		*o.word(first) |= ascending << (first % 64)
		*o.word(first + 64) |= ascending >> (64 - first%64)
	}
	return true
}

func (o *outbox) measure(rtt time.Duration) {
	o.latestRTT = max(rtt, time.Nanosecond) // zero stands for no sample
	if o.smoothedRTT == 0 {
		o.smoothedRTT = o.latestRTT
	}
	o.smoothedRTT += (o.latestRTT - o.smoothedRTT) / 8
}
