package stream

import (
	"cmp"
	"math"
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

	// Unlimited is the budget of a game that wants none, and no pacing either.
	Unlimited = math.MaxInt32
	minPacket = 256

	// maxBurst keeps a snapshot within what one acknowledgement can cover.
	maxBurst = 32 * transport.MaxPayload
	// maxOverdraft lets a record larger than one frame's allowance go at all.
	maxOverdraft = transport.MaxDatagram + IPHeader
)

// Limits is what a game declared. A zero field takes its default.
type Limits struct{ BytesPerSecond int }

// budget is a token bucket that holds one frame's allowance.
type budget struct {
	limit, frameRate float64
	pacer            pacer
	perSecond        float64
	credit           float64
	filled           time.Duration
}

func newBudget(game *ecs.Game) budget {
	return budget{limit: float64(cmp.Or(ecs.Extension[Limits](game).BytesPerSecond, defaultBudget)), frameRate: float64(game.Rates().Replicate)}
}

// refill sets the rate to what the link can carry, within the game's limit, which
// a divisor of 2 shrinks to two thirds and one of 4 to two fifths. No second
// exceeds that, even one that starts with a full bucket, ends in overdraft, and
// gains a frame from jitter.
func (b *budget) refill(now time.Duration, conn *transport.Conn, divisor int) {
	if b.perSecond = b.limit; b.limit < Unlimited {
		ceiling := max(2*b.limit/float64(1+divisor), MinBudget)
		b.pacer.spent = b.pacer.spent || b.credit <= 0
		b.perSecond = b.pacer.update(now, conn, (ceiling-maxOverdraft)/(1+2/b.frameRate))
	}
	b.credit = min(b.credit+b.perSecond*max(now-b.filled, 0).Seconds(), b.perSecond/b.frameRate, maxBurst)
	b.filled = now
}

// packetBits returns the size of payload that takes the link a tenth of a second, within bounds.
func (b *budget) packetBits() int {
	return 8 * int(min(max(b.perSecond/10, minPacket), transport.MaxPayload))
}
