package lane

import (
	"cmp"
	"time"
)

const (
	maxAsks = 4
	// lossMemory is how long after a loss a late packet is taken for a lost one.
	lossMemory = 5 * time.Second
	assumedRTT = 10 * time.Millisecond
	slack      = time.Millisecond
)

// inbound finds the packets that did not arrive.
//
// A gap in the numbers shows a loss only when the next packet comes, by which
// time the lost one is of little use. But games send on a beat, so on a link
// that has lost packets lately, one that misses its beat is asked for at once.
type inbound struct {
	expected uint16 // one above the highest number received
	missing  uint64 // bit i is packet expected-i
	wanted   uint8  // those that are being asked for

	asks            int
	firstAsk, retry time.Duration
	rtt             time.Duration
	lossyUntil      time.Duration

	beat      beat
	suspected bool // the expected packet has been asked for
}

// accept reports whether a packet is new.
func (in *inbound) accept(now time.Duration, number uint16, resent bool) bool {
	ahead := int(int16(number - in.expected))
	if ahead < 0 && in.missing>>-ahead&1 == 0 {
		return false
	}
	if resent {
		in.lossyUntil = now + lossMemory
		in.timeAnswer(now)
	}
	if ahead < 0 {
		in.missing &^= 1 << -ahead
		in.wanted &^= 1 << -ahead
		return true
	}

	steps := ahead + 1
	gap := (uint64(1)<<ahead - 1) << 2
	in.expected, in.suspected = number+1, false
	in.missing = in.missing<<steps | gap
	in.wanted = (in.wanted &^ 1) << steps
	in.beat.advance(now, steps, resent)
	if gap != 0 {
		in.lossyUntil = now + lossMemory
		in.want(now, uint8(gap))
	}
	return true
}

// timeAnswer learns the round trip. A lost ask inflates a sample, so the estimate rises slowly.
func (in *inbound) timeAnswer(now time.Duration) {
	if sample := now - in.firstAsk; in.asks > 0 && sample > 0 && sample < Fresh {
		rtt := cmp.Or(in.rtt, sample)
		in.rtt = min(sample, rtt+(sample-rtt)/8)
	}
}

func (in *inbound) suspect(now time.Duration) {
	if now < in.lossyUntil && !in.suspected && in.beat.missed(now) {
		in.suspected = true
		in.want(now, 1)
	}
}

func (in *inbound) want(now time.Duration, packets uint8) {
	in.wanted |= packets
	in.asks, in.firstAsk, in.retry = 0, now, now
}

// due returns the packets to ask for now.
func (in *inbound) due(now time.Duration) uint8 {
	if in.wanted == 0 || now < in.retry {
		return 0
	}
	if in.asks == maxAsks || now-in.firstAsk >= Fresh {
		in.wanted = 0
		return 0
	}
	in.asks++
	in.retry = now + cmp.Or(in.rtt, assumedRTT)*9/8 + slack
	return in.wanted
}

// beat tracks the spacing of packets.
type beat struct {
	last             time.Duration
	interval, spread time.Duration
	started          bool
}

// advance moves on by some packets. A resent one is late, so it says nothing of the beat.
func (b *beat) advance(now time.Duration, steps int, resent bool) {
	sample := min((now-b.last)/time.Duration(steps), 2*Fresh)
	switch {
	case !b.started:
		b.started = true
	case resent:
		now = min(now, b.last+b.interval*time.Duration(steps))
	case b.interval == 0:
		b.interval = sample
	default:
		b.spread += ((sample - b.interval).Abs() - b.spread) / 8
		b.interval += (sample - b.interval) / 8
	}
	b.last = now
}

func (b *beat) missed(now time.Duration) bool {
	return b.interval > 0 && now > b.last+b.interval+3*b.spread+slack
}
