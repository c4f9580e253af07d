package netio

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const someEpoch = 1_800_000_000 * time.Second

func TestScheduleDoesNotDrift(t *testing.T) {
	s := schedule{start: someEpoch, rate: 60, maxCatchUp: 5}
	var skipped int64
	for range 60 * 3600 {
		skipped += s.advance(s.due() + 3*time.Millisecond)
	}
	assert.Zero(t, skipped)
	assert.Equal(t, someEpoch+time.Hour, s.due())
}

func TestScheduleCatchesUpByABoundedAmount(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, c := range []struct {
		stall        time.Duration
		ran, skipped int64
	}{
		{0, 1, 0},
		{35 * time.Millisecond, 4, 0},
		{55 * time.Millisecond, 6, 0},
		{60 * time.Millisecond, 6, 1},
		{10 * time.Second, 6, 995},
		{year, 6, int64(year/(10*time.Millisecond)) - 5},
	} {
		s := schedule{start: someEpoch, rate: 100, maxCatchUp: 5}
		var ran, skipped int64
		for now := someEpoch + c.stall; s.due() <= now; ran++ {
			skipped += s.advance(now)
		}
		assert.Equal(t, c.ran, ran, c.stall)
		assert.Equal(t, c.skipped, skipped, c.stall)
		assert.Equal(t, someEpoch+c.stall.Truncate(10*time.Millisecond)+10*time.Millisecond, s.due(), c.stall)
	}
}

func TestScheduleKeepsItsPhaseThroughStalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := schedule{start: someEpoch, rate: rapid.Int64Range(1, maxTickRate).Draw(t, "rate"), maxCatchUp: 5}
		now, accounted := someEpoch, int64(0)
		for _, stall := range rapid.SliceOfN(rapid.Int64Range(0, 3e9), 1, 20).Draw(t, "stalls") {
			now += time.Duration(stall)
			ran := int64(0)
			for ; s.due() <= now; ran++ {
				accounted += 1 + s.advance(now)
			}
			require.LessOrEqual(t, ran, s.maxCatchUp+1)
			require.InDelta(t, (now-someEpoch).Seconds()*float64(s.rate)+0.5, accounted, 0.501)
		}
	})
}
