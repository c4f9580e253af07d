package gateway

import (
	"net/http"
	"sync"

	"golang.org/x/time/rate"
)

const (
	burstSeconds = 10
	// maxRate is as good as no limit, and keeps a bucket's sums finite.
	maxRate = 1e8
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
	return &limiter{perSecond: min(perSecond, maxRate), young: map[string]*rate.Limiter{}}
}

func (l *limiter) allow(caller string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.young[caller]
	if bucket == nil {
		if bucket = l.old[caller]; bucket == nil {
			bucket = rate.NewLimiter(rate.Limit(l.perSecond), int(max(burstSeconds*l.perSecond, 1)))
		}
		if len(l.young) == generation {
			l.young, l.old = map[string]*rate.Limiter{}, l.young
		}
		l.young[caller] = bucket
	}
	return bucket.Allow()
}

// limitAddress refuses an address that asks too often. What runs on the gateway's own machine, a load test for one, is exempt.
func (g *Gateway) limitAddress(r *http.Request) error {
	if !g.isLocal(r) && !g.addresses.allow(g.locator.network(r)) {
		return &refusal{http.StatusTooManyRequests, "too many requests from this address"}
	}
	return nil
}

// limitPlayer refuses a player who asks too often.
func (g *Gateway) limitPlayer(who caller) error {
	if !g.players.allow(who.id) {
		return &refusal{http.StatusTooManyRequests, "too many requests by this player; one who waits should poll its ticket"}
	}
	return nil
}
