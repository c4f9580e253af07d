package governor_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

func TestTheWorstAxisGivesTheGrade(t *testing.T) {
	for tier, links := range map[governor.Tier][]governor.Link{
		governor.Good:     {{}, {Ping: 119 * ms, Jitter: 39 * ms, Loss: 0.079, Device: 0.51}},
		governor.Strained: {{Ping: 120 * ms}, {Jitter: 40 * ms}, {Loss: 0.08}, {Device: 0.5}, {Ping: 249 * ms, Jitter: 99 * ms, Loss: 0.199, Device: 0.25}},
		governor.Poor:     {{Ping: 250 * ms}, {Jitter: 100 * ms}, {Ping: 10 * ms, Loss: 0.2, Device: 4}, {Loss: 1, Device: 0.25}},
	} {
		for _, link := range links {
			assert.Equal(t, tier, governor.Config{}.Grade(link), "%+v", link)
		}
	}
}

func TestAPartialConfigKeepsTheOtherDefaults(t *testing.T) {
	config := governor.Config{Strained: governor.Limits{Ping: 50 * ms}, WeakDevice: -1}
	assert.Equal(t, governor.Strained, config.Grade(governor.Link{Ping: 50 * ms}))
	assert.Equal(t, governor.Good, config.Grade(governor.Link{Jitter: 39 * ms, Device: 0.25}))
	assert.Equal(t, governor.Poor, config.Grade(governor.Link{Ping: 250 * ms}))
}

func TestABadConfigIsRefusedWithItsCause(t *testing.T) {
	for cause, configs := range map[string][]governor.Config{
		"above zero": {{Every: -1}, {Poor: governor.Limits{Ping: -1}}, {Strained: governor.Limits{Loss: math.NaN()}}},
		"WeakDevice": {{WeakDevice: math.NaN()}},
		"divisors":   {{Divisors: [...]int{1, 2, 9}}, {Divisors: [...]int{-1, 2, 4}}},
		"windows":    {{Window: 65}, {LossWindow: -1}, {Promotion: -1}},
	} {
		for _, config := range configs {
			require.ErrorContains(t, config.Check(), cause)
			assert.Panics(t, func() { field(systems.Governor(config)) })
		}
	}
	assert.Panics(t, func() { field(systems.OnTier(nil)) })
}

func TestPingStats(t *testing.T) {
	for _, c := range []struct {
		samples        []time.Duration
		median, jitter time.Duration
	}{
		{nil, 0, 0},
		{[]time.Duration{150, 150, 150}, 150, 0},
		{[]time.Duration{250, 50, 150, 250, 50}, 150, 80},
		{[]time.Duration{40, 1040, 40, 40}, 40, 250},
		{[]time.Duration{30, 10}, 10, 10},
	} {
		given := slices.Clone(c.samples)
		median, jitter := governor.PingStats(given)
		assert.Equal(t, []time.Duration{c.median, c.jitter}, []time.Duration{median, jitter}, "%d", c.samples)
		assert.Equal(t, c.samples, given, "the samples are left as they were")
	}
}

func TestALinkIsGradedByItsLastWindowOfPings(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		window := rapid.IntRange(1, 20).Draw(r, "window")
		s := newScript(t, governor.Config{Window: window})
		var samples []time.Duration
		for _, n := range rapid.SliceOf(rapid.IntRange(1, 30)).Draw(r, "pings") {
			samples = append(samples, time.Duration(n)*10*ms)
			_, link := s.second(samples[len(samples)-1], 1, 0)
			median, jitter := governor.PingStats(samples[max(len(samples)-window, 0):])
			require.Equal(r, governor.Link{Ping: median, Jitter: jitter}, link)
		}
	})
}
