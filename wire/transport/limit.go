package transport

import (
	"math/bits"
	"net/netip"
	"time"
)

// rate is a steady pace, and how far ahead of it a burst may run.
type rate struct{ interval, burst time.Duration }

func perSecond(events int, burst time.Duration) rate {
	return rate{interval: time.Second / time.Duration(events), burst: burst}
}

// limiter is a token bucket in one word: the time at which it is full again.
// Its zero value is full.
type limiter time.Duration

func (l *limiter) allow(now time.Duration, r rate) bool {
	full := max(time.Duration(*l), now) + r.interval
	if full-now > r.burst {
		return false
	}
	*l = limiter(full)
	return true
}

var (
	sourceAnswerRate = perSecond(40, time.Second)
	totalAnswerRate  = perSecond(8000, time.Second/8)
)

// answerLimiter bounds the handshake answers that anyone can provoke, so that a
// flood cannot crowd game traffic out of the send queue. Addresses share a fixed
// set of buckets, so that one loud source does not use up the total.
type answerLimiter struct {
	salt    [24]byte
	total   limiter
	sources [1024]limiter
}

func (a *answerLimiter) allow(now time.Duration, to netip.AddrPort) bool {
	ip := to.Addr().As16()
	hash := mix(le.Uint64(ip[:])^le.Uint64(a.salt[:]), le.Uint64(ip[8:])^le.Uint64(a.salt[8:]))
	hash = mix(hash^uint64(to.Port()), le.Uint64(a.salt[16:]))
	return a.sources[hash%uint64(len(a.sources))].allow(now, sourceAnswerRate) &&
		a.total.allow(now, totalAnswerRate)
}

// mix stands in for hash/maphash, which cannot be seeded for a repeatable run.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
