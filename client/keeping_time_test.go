package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestInputsLandOnTheirTicksWithASmallLead(t *testing.T) {
	for link, mostLead := range map[string]uint64{"": 4, "rtt=100ms": 7, "rtt=300ms": 13, "rtt=100ms,jitter=20ms": 12} {
		t.Run(link, func(t *testing.T) {
			m, p := start(t, link, stamper)
			m.Run(5 * time.Second)
			assert.GreaterOrEqual(t, during(m, p, 600).Matched, uint32(594))
			assert.LessOrEqual(t, p.View().Tick()-m.World().Tick(), mostLead)
		})
	}
}

func TestAClientFollowsAnOverloadedServersRate(t *testing.T) {
	m, p := start(t, "rtt=60ms", stamper)
	for _, hz := range []time.Duration{40, 25, 60} {
		m.Period = time.Second / hz
		m.Run(8 * time.Second)
		assert.GreaterOrEqual(t, during(m, p, 200).Matched, uint32(198), "at %d Hz", hz)
		assert.LessOrEqual(t, p.View().Tick()-m.World().Tick(), uint64(14), "at %d Hz", hz)
	}
}

func TestAStalledClientResumesAtOnceWithoutABurst(t *testing.T) {
	m, p := start(t, "rtt=60ms", stamper)
	p.Paused = true
	m.Run(5 * time.Second)
	packets := 0
	p.Paused, p.TapUp = false, func([]byte) bool { packets++; return true }
	m.Run(300 * time.Millisecond)
	assert.LessOrEqual(t, packets, 12)
	assert.EqualValues(t, 120, during(m, p, 120).Matched)
	assert.Zero(t, p.Stats().Desyncs)
}
