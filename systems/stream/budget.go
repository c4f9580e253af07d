package stream

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// IPHeader is what IPv4 and UDP add to a datagram. Budgets count it.
	IPHeader = 28
	// MinBudget is the smallest budget, in bytes a second, that leaves room for state.
	MinBudget     = 3000
	defaultBudget = 20_000

	// maxBurst keeps a snapshot within what one acknowledgement can cover.
	maxBurst = 32 * transport.MaxPayload
	// maxOverdraft lets a record larger than one frame's allowance go at all.
	maxOverdraft = transport.MaxDatagram + IPHeader
)

// Limits is what a game declared. A zero field takes its default.
type Limits struct{ BytesPerSecond int }

// budget is a token bucket that holds one frame's allowance.
type budget struct {
	perSecond, depth float64
	credit           float64
	filled           time.Duration
}

// newBudget picks a rate at which no second exceeds the game's limit, even one
// that starts with a full bucket, ends in overdraft, and gains a frame from jitter.
func newBudget(game *ecs.Game) budget {
	limit := float64(cmp.Or(ecs.Extension[Limits](game).BytesPerSecond, defaultBudget))
	frames := float64(game.Rates().Replicate)
	perSecond := (limit - maxOverdraft) / (1 + 2/frames)
	return budget{perSecond: perSecond, depth: min(perSecond/frames, maxBurst)}
}

func (b *budget) refill(now time.Duration) {
	b.credit = min(b.credit+b.perSecond*float64(max(now-b.filled, 0))/float64(time.Second), b.depth)
	b.filled = now
}
