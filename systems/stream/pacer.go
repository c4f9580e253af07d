package stream

import (
	"math"
	"time"

	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// The pacer keeps the queue at a link's bottleneck near targetDelay.
	targetDelay = 60 * time.Millisecond
	epochLength = 200 * time.Millisecond
	// drainTime is how soon a cut aims to have emptied the queue.
	drainTime = time.Second
	// minRate still carries a header and the player's own entity in most frames.
	minRate = 1500
	// The rate grows by a share each epoch: gently after a cut, and boldly from boldAfter on.
	gentleGrowth, boldGrowth = 0.03, 0.25
	boldAfter                = 5 * time.Second
	// silence is how long a client may acknowledge nothing before it is sent the least.
	silence = time.Second
)

// pacer finds the rate that a link can carry, from how its delay grows.
type pacer struct {
	rate float64 // bytes a second

	sizes     [256]uint16 // of recent packets, by number
	counted   uint64      // the newest packet whose fate is in delivered
	delivered float64     // bytes, in this epoch
	goodput   float64     // bytes a second, smoothed over epochs
	heard     time.Duration

	epoch       time.Duration // when this one began
	least, base time.Duration // round trips: of this epoch, and of the link with an empty queue

	// The congestion in progress: since when the delay has stayed at level, and the rate before it.
	congested    bool
	since, level time.Duration
	before       float64
	lastCut      time.Duration
}

func (p *pacer) sent(seq uint64, size int) { p.sizes[seq%uint64(len(p.sizes))] = uint16(size) }

// update takes in new acknowledgements, and returns the rate to send at, which is at most limit.
func (p *pacer) update(now time.Duration, conn *transport.Conn, limit float64) float64 {
	if p.epoch == 0 {
		p.rate, p.epoch, p.heard, p.base, p.least = limit, now, now, math.MaxInt64, math.MaxInt64
	}
	if newest := conn.NewestAcked(); newest > p.counted {
		for seq := max(p.counted, newest-min(newest, uint64(len(p.sizes)))) + 1; seq <= newest; seq++ {
			if conn.Acked(seq) {
				p.delivered += float64(p.sizes[seq%uint64(len(p.sizes))])
			}
		}
		p.counted, p.heard, p.least = newest, now, min(p.least, conn.LatestRTT())
	}
	if elapsed := now - p.epoch; elapsed >= epochLength {
		if p.least != math.MaxInt64 {
			p.goodput += (p.delivered/elapsed.Seconds() - p.goodput) / 2
			p.base = min(p.base, p.least)
			p.adjust(now, p.least-p.base, limit)
		}
		p.epoch, p.delivered, p.least = now, 0, math.MaxInt64
	}
	if now-p.heard > silence {
		return min(minRate, limit)
	}
	return min(max(p.rate, minRate), limit)
}

// adjust ends an epoch. Its least round trip stands for the queue, since jitter only adds.
func (p *pacer) adjust(now, queue time.Duration, limit float64) {
	if queue <= targetDelay {
		if p.congested = false; queue <= targetDelay/2 {
			boldness := min(float64(now-p.lastCut)/float64(boldAfter), 1)
			p.rate = min(max(p.rate, minRate)*(1+gentleGrowth+(boldGrowth-gentleGrowth)*boldness*boldness), limit)
		}
		return
	}
	if !p.congested {
		p.congested, p.before, p.since, p.level = true, p.rate, now, queue
	}
	if (queue - p.level).Abs() > p.level/4 {
		p.since, p.level = now, queue
	}
	if now-p.since > drainTime+2*queue {
		// A delay that sending less does not shorten is no queue: the path has grown longer.
		p.base, p.rate, p.congested = p.base+queue, p.before, false
		return
	}
	share := min(max(1-float64(queue)/float64(drainTime), 0.4), 0.85)
	p.rate, p.lastCut = min(p.rate, share*p.goodput), now
}
