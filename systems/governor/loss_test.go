package governor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

func TestAPacketIsLostOnlyOnceItsAckIsOverdue(t *testing.T) {
	s := newScript(t, governor.Config{})
	s.second(40*ms, 1, 0)
	_, link := s.second(40*ms, 20, 20)
	assert.Zero(t, link.Loss)
	_, link = s.second(40*ms, 20, 20)
	assert.InDelta(t, 1, link.Loss, 0)
}

func TestLossNeedsFourPackets(t *testing.T) {
	s := newScript(t, governor.Config{})
	s.second(40*ms, 1, 0)
	for range 4 {
		_, link := s.second(40*ms, 1, 1)
		require.Zero(t, link.Loss)
	}
	tier, _ := s.second(40*ms, 1, 1)
	assert.Equal(t, governor.Poor, tier)
}

func TestSilenceBeforeTheClientIsReadyIsNoLoss(t *testing.T) {
	s := newScript(t, governor.Config{})
	for i := range 20 {
		lost := 0
		if i < 5 {
			lost = 20
		}
		_, link := s.second(40*ms, 20, lost)
		require.Zero(t, link.Loss)
	}
}

func TestLossIsForgottenAfterItsWindow(t *testing.T) {
	s := newScript(t, governor.Config{})
	s.second(40*ms, 20, 0)
	s.second(40*ms, 20, 10)
	for periods := 1; periods <= 10; periods++ {
		_, link := s.second(40*ms, 20, 0)
		require.InDelta(t, 0.5/float64(periods), link.Loss, 1e-9)
	}
	_, link := s.second(40*ms, 20, 0)
	assert.Zero(t, link.Loss)
}

func TestDelayReorderingAndDuplicationAreNoLoss(t *testing.T) {
	for _, every := range []time.Duration{time.Second, 20 * ms} {
		for _, path := range []string{"rtt=40ms,reorder=30%", "rtt=40ms,dup=50%", "rtt=200ms,jitter=60ms,reorder=20%,dup=20%", "rtt=1200ms"} {
			m, p := start(t, path, systems.Governor(governor.Config{Every: every}))
			for range 40 {
				m.Run(500 * ms)
				_, link := systems.LinkOf(m.World(), p.Seat())
				require.Zero(t, link.Loss, "%s, graded every %v", path, every)
			}
		}
	}
}

func TestLostAcksAreNoLoss(t *testing.T) {
	m, p := start(t, "rtt=40ms")
	sent := 0
	p.TapUp = func([]byte) bool { sent++; return sent%3 == 0 }
	m.Run(12 * time.Second)
	_, link := systems.LinkOf(m.World(), p.Seat())
	assert.Zero(t, link.Loss)
}

func TestAQuietLinkIsStillProbed(t *testing.T) {
	m, p := start(t, "rtt=40ms", ecs.TickRates(ecs.Rates{Replicate: 1}))
	m.Run(12 * time.Second)
	tier, link := systems.LinkOf(m.World(), p.Seat())
	require.Equal(t, governor.Good, tier)
	require.Zero(t, link.Loss)

	sent := 0
	p.Tap = func([]byte) bool { sent++; return sent%2 == 0 }
	m.Run(15 * time.Second)
	tier, link = systems.LinkOf(m.World(), p.Seat())
	assert.GreaterOrEqual(t, sent, 4*15, "also when Poor")
	assert.Equal(t, governor.Poor, tier)
	assert.InDelta(t, 0.5, link.Loss, 0.03)
}
