package client

import (
	"math"
	"time"
)

// ordinaryTime is how long a device of speed 1, about a mid-range phone, takes for a round of MeasureDevice.
const ordinaryTime = 600 * time.Microsecond

// MeasureDevice times a few rounds of arithmetic on a real clock, and returns
// the device's speed for [Config.Device]. The best round counts, so that a busy
// machine is not taken for a slow one.
func MeasureDevice(clock func() time.Duration) float64 {
	const rounds, steps = 5, 20_000
	best, x := time.Duration(math.MaxInt64), 0.5
	for range rounds {
		start := clock()
		for range steps {
			x = math.Sqrt(x*x + 1)
		}
		best = min(best, clock()-start)
	}
	// Using x keeps the loop from being optimized away.
	return math.Copysign(float64(ordinaryTime)/float64(max(best, time.Microsecond)), x)
}
