package governor_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/systems/governor"
)

func TestOnlyTheFirstHintThatIsANumberCounts(t *testing.T) {
	for _, c := range []struct {
		hints  []float64
		device float64
		tier   governor.Tier
	}{
		{[]float64{math.NaN()}, 0, governor.Good},
		{[]float64{math.NaN(), 0.5, 2}, 0.5, governor.Strained},
		{[]float64{2, 0.3}, 2, governor.Good},
		{[]float64{0, 1}, 0.25, governor.Strained},
		{[]float64{math.Inf(-1)}, 0.25, governor.Strained},
		{[]float64{math.Inf(1)}, 4, governor.Good},
	} {
		s := newScript(t, governor.Config{})
		for _, hint := range c.hints {
			s.Hint(s.seat, hint)
		}
		tier, link := s.second(40*ms, 20, 0)
		assert.InDelta(t, c.device, link.Device, 0, "%v", c.hints)
		assert.Equal(t, c.tier, tier, "%v", c.hints)
	}
}
