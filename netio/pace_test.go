package netio

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// pacedSecond plays one second of 60 ticks and even traffic, from p's last drain.
func pacedSecond(p *pace, perSecond int) (wakeUps, largestDrain int) {
	ticks := schedule{start: p.last, rate: 60, next: 1}
	for ticks.next <= 60 {
		now := min(ticks.due(), p.due())
		datagrams := int((now - p.last).Seconds() * float64(perSecond))
		p.drained(now, datagrams)
		if now == ticks.due() {
			ticks.advance(now)
		}
		wakeUps, largestDrain = wakeUps+1, max(largestDrain, datagrams)
	}
	return wakeUps, largestDrain
}

func TestPaceFollowsTheLoad(t *testing.T) {
	p := newPace(someEpoch, 3640)
	wakeUps, _ := pacedSecond(&p, 3000)
	assert.Equal(t, 60, wakeUps, "normal load takes one wake-up a tick")

	pacedSecond(&p, 50_000)
	wakeUps, largest := pacedSecond(&p, 50_000)
	assert.InEpsilon(t, maxPerDrain, largest, 1.0/8, "the pace relaxes by an eighth before it quickens again")
	assert.Less(t, wakeUps, 300)

	pacedSecond(&p, 3000)
	wakeUps, _ = pacedSecond(&p, 3000)
	assert.Equal(t, 60, wakeUps, "the pace relaxes after a flood")
}

func TestSuddenFloodFitsASmallBuffer(t *testing.T) {
	const capacity = 184 // what Linux grants where rmem_max is 208 KiB
	p := newPace(someEpoch, capacity)
	pacedSecond(&p, 3000)
	_, largest := pacedSecond(&p, 50_000)
	assert.LessOrEqual(t, largest, capacity)
}
