package stream

import (
	"cmp"
	"math"
	"time"

	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// The pacer keeps the queue at a link's bottleneck under targetDelay. That leaves
	// room for a snapshot itself, which takes a whole frame to cross a link that it fills.
	targetDelay = 70 * time.Millisecond
	// Jitter is no queue, so multiples of its mean add to the target, and to the epoch.
	jitterAllowance, jitterPatience = 4, 6
	jitterSamples                   = 32
	epochLength                     = 200 * time.Millisecond
	// drainTime is how soon a cut aims to have emptied the queue.
	drainTime = time.Second
	// minRate still carries a header and the player's own entity in most frames.
	minRate = 1500
	// The rate grows by a share each epoch: gently near what the link last carried, and boldly far from it.
	gentleGrowth, boldGrowth = 0.03, 0.25
	// silence is how long a client may acknowledge nothing before it is sent the least.
	silence = time.Second
)

// pacer finds the rate that a link can carry, from how its delay grows.
type pacer struct {
	rate     float64 // bytes a second
	capacity float64 // the goodput at the last cut
	// spent says that a snapshot of this epoch used all its allowance. Only that tests the rate.
	spent bool

	sizes     [256]uint16 // of recent packets, by number
	counted   uint64      // the newest packet whose fate is in delivered
	delivered float64     // bytes, in this epoch
	goodput   float64     // bytes a second, smoothed over epochs
	heard     time.Duration

	epoch       time.Duration // when this one began
	least, base time.Duration // round trips: of this epoch, and of the link with an empty queue
	// jitter is the mean change from one round trip to the next, beyond the change before it, which a growing queue repeats.
	latest, trend, jitter time.Duration

	// The congestion in progress: since when the delay has stayed at level, and the goodput before it.
	congested    bool
	since, level time.Duration
	before       float64
}

func (p *pacer) sent(seq uint64, size int) { p.sizes[seq%uint64(len(p.sizes))] = uint16(size) }

// update takes in new acknowledgements, and returns the rate to send at, which is at most limit.
func (p *pacer) update(now time.Duration, conn *transport.Conn, limit float64) float64 {
	if p.epoch == 0 {
		p.rate, p.capacity, p.epoch, p.heard, p.base, p.least = limit, minRate, now, now, math.MaxInt64, math.MaxInt64
	}
	if newest := conn.NewestAcked(); newest > p.counted {
		for seq := max(p.counted, newest-min(newest, uint64(len(p.sizes)))) + 1; seq <= newest; seq++ {
			if conn.Acked(seq) {
				p.delivered += float64(p.sizes[seq%uint64(len(p.sizes))])
			}
		}
		p.counted, p.heard = newest, now
		p.measure(conn.LatestRTT())
	}
	if elapsed := now - p.epoch; elapsed >= epochLength+jitterPatience*p.jitter {
		if p.least != math.MaxInt64 {
			p.goodput += (p.delivered/elapsed.Seconds() - p.goodput) / 2
			p.base = min(p.base, p.least)
			p.adjust(now, p.least-p.base, limit)
		}
		p.epoch, p.delivered, p.least, p.spent = now, 0, math.MaxInt64, false
	}
	if now-p.heard > silence {
		return min(minRate, limit)
	}
	return min(max(p.rate, minRate), limit)
}

func (p *pacer) measure(rtt time.Duration) {
	change := rtt - cmp.Or(p.latest, rtt)
	// The bound keeps one great step, such as the end of an outage, from hiding a queue.
	swing := min((change-p.trend).Abs()/2, 2*p.jitter+targetDelay)
	p.jitter += (swing - p.jitter) / jitterSamples
	p.latest, p.trend, p.least = rtt, change, min(p.least, rtt)
}

// adjust ends an epoch. Its least round trip stands for the queue, since jitter only adds.
func (p *pacer) adjust(now, queue time.Duration, limit float64) {
	if queue <= targetDelay+jitterAllowance*p.jitter {
		if p.congested, p.before = false, p.goodput; p.spent {
			growth := min(max(math.Abs(p.rate/p.capacity-1)/4, gentleGrowth), boldGrowth)
			p.rate = min(max(p.rate, minRate)*(1+growth), limit)
		}
		return
	}
	if !p.congested {
		p.congested, p.since, p.level = true, now, queue
	}
	if (queue - p.level).Abs() > p.level/4+p.jitter {
		p.since, p.level = now, queue
	}
	if now-p.since > drainTime+2*queue {
		// A delay that sending less does not shorten is no queue: the path has grown longer.
		p.base, p.rate, p.capacity, p.congested = p.base+queue, max(p.rate, p.before), minRate, false
		return
	}
	share := min(max(1-float64(queue)/float64(drainTime), 0.4), 0.85)
	p.rate, p.capacity = min(p.rate, share*p.goodput), max(p.goodput, minRate)
}
