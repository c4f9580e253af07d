package gateway

import (
	"sync"

	"golang.org/x/time/rate"
)

const (
	burstSeconds = 10
	// generation is how many callers are remembered at least, and half of how many at most.
	generation = 100_000
)

// limiter limits the rate of each of any number of callers, in bounded memory.
type limiter struct {
	perSecond float64

	mu         sync.Mutex
	young, old map[string]*rate.Limiter
}

func newLimiter(perSecond float64) *limiter {
	return &limiter{perSecond: perSecond, young: map[string]*rate.Limiter{}}
}

func (l *limiter) allow(caller string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.young[caller]
	if bucket == nil {
		if bucket = l.old[caller]; bucket == nil {
			bucket = rate.NewLimiter(rate.Limit(l.perSecond), int(min(max(burstSeconds*l.perSecond, 1), 1<<30)))
		}
		if len(l.young) == generation {
			l.young, l.old = map[string]*rate.Limiter{}, l.young
		}
		l.young[caller] = bucket
	}
	return bucket.Allow()
}
