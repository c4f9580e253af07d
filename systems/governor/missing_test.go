package governor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/systems/governor"
)

func TestALinkWithNoDataIsGood(t *testing.T) {
	s := newScript(t, governor.Config{})
	tier, link := s.second(0, 0, 0)
	assert.Equal(t, governor.Good, tier)
	assert.Zero(t, link)
}

func TestASilentSecondAddsNoPing(t *testing.T) {
	s := newScript(t, governor.Config{})
	for _, rtt := range []time.Duration{40 * ms, 40 * ms, 130 * ms} {
		s.second(rtt, 1, 0)
	}
	for range 10 {
		_, link := s.second(130*ms, 0, 0)
		require.Equal(t, 40*ms, link.Ping)
	}
}

func TestNoHistoryOutlivesAConnection(t *testing.T) {
	s := newScript(t, governor.Config{})
	for range 15 {
		s.second(300*ms, 20, 10)
	}
	s.Hint(s.seat, 0.3)
	require.Equal(t, governor.Stats{Poor: 1, Changes: 1}, s.Stats())

	s.Forget(s.seat)
	tier, divisor := s.Tier(s.seat)
	assert.Equal(t, governor.Good, tier)
	assert.Equal(t, 1, divisor)
	assert.Equal(t, governor.Stats{Changes: 1}, s.Stats())
	assert.False(t, s.IsPoor(nil))

	s.Track(s.seat, s)
	for range 15 {
		_, link := s.second(40*ms, 20, 0)
		require.Equal(t, governor.Link{Ping: 40 * ms}, link)
	}
	assert.Equal(t, governor.Stats{Good: 1, Changes: 1}, s.Stats())
}
