// Package governor grades each player's link. The grade changes how often a
// client hears of things, and never what is true or whose input is trusted.
package governor

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"
)

// Tier is the grade of a link.
type Tier uint8

// The tiers, from best to worst.
const (
	Good Tier = iota
	Strained
	Poor
	// Tiers is the number of tiers.
	Tiers
)

// String returns "good", "strained" or "poor".
func (t Tier) String() string { return [...]string{"good", "strained", "poor"}[min(t, Poor)] }

// Link is what is known of a player's link. A zero field has no data, and counts as Good.
type Link struct {
	// Ping is the median round trip, and Jitter the mean absolute deviation from it.
	Ping, Jitter time.Duration
	// Loss is the share of the server's packets that did not arrive.
	Loss float64
	// Device is the speed that the client reported of its device, from 0.25 to 4.
	Device float64
}

// Limits is the values at which each axis of a link reaches a tier.
type Limits struct {
	Ping, Jitter time.Duration
	Loss         float64
}

// Config tunes the governor. A zero field takes its default.
type Config struct {
	// Strained defaults to 120 ms, 40 ms and 8%; Poor, to 250 ms, 100 ms and 20%.
	Strained, Poor Limits
	// WeakDevice is the speed at or below which a device makes a link at least Strained: 0.5. Below zero, none does.
	WeakDevice float64
	// Divisors slow each tier's replicas and outer rings, and shrink its budget: 1, 2 and 4. The most is 8.
	Divisors [Tiers]int
	// Every is the time between grades, each of which adds a ping sample: 1 s.
	Every time.Duration
	// Window is how many ping samples are kept, and LossWindow over how many grades loss is counted: 10 each, and at most 64.
	Window, LossWindow int
	// Promotion is how many better grades in a row a link needs to rise: 3. With 1, tiers are not damped.
	Promotion int
}

const (
	maxDivisor = 8
	maxWindow  = 64
)

func (l Limits) or(fallback Limits) Limits {
	return Limits{cmp.Or(l.Ping, fallback.Ping), cmp.Or(l.Jitter, fallback.Jitter), cmp.Or(l.Loss, fallback.Loss)}
}

func (c Config) withDefaults() Config {
	c.Strained = c.Strained.or(Limits{120 * time.Millisecond, 40 * time.Millisecond, 0.08})
	c.Poor = c.Poor.or(Limits{250 * time.Millisecond, 100 * time.Millisecond, 0.2})
	c.WeakDevice, c.Every = cmp.Or(c.WeakDevice, 0.5), cmp.Or(c.Every, time.Second)
	c.Window, c.LossWindow, c.Promotion = cmp.Or(c.Window, 10), cmp.Or(c.LossWindow, 10), cmp.Or(c.Promotion, 3)
	for tier := range c.Divisors {
		c.Divisors[tier] = cmp.Or(c.Divisors[tier], 1<<tier)
	}
	return c
}

// Check reports a field that is out of its range.
func (c Config) Check() error {
	switch c = c.withDefaults(); {
	case min(c.Strained.Ping, c.Strained.Jitter, c.Poor.Ping, c.Poor.Jitter, c.Every) < 0 || !(min(c.Strained.Loss, c.Poor.Loss) > 0):
		return errors.New("the governor's limits and period must be above zero")
	case math.IsNaN(c.WeakDevice):
		return errors.New("the governor's WeakDevice must be a number")
	case slices.Min(c.Divisors[:]) < 1 || slices.Max(c.Divisors[:]) > maxDivisor:
		return errors.New("the governor's divisors must be from 1 to 8")
	case min(c.Window, c.LossWindow, c.Promotion) < 1 || max(c.Window, c.LossWindow) > maxWindow:
		return errors.New("the governor's windows must be from 1 to 64, and its Promotion at least 1")
	}
	return nil
}

// Grade returns the tier of a link's worst axis. A weak device makes it Strained at least, but never Poor.
func (c Config) Grade(link Link) Tier {
	c = c.withDefaults()
	return c.grade(link)
}

func (c *Config) grade(link Link) Tier {
	switch {
	case c.Poor.reached(link):
		return Poor
	case c.Strained.reached(link), link.Device != 0 && link.Device <= c.WeakDevice:
		return Strained
	}
	return Good
}

func (l Limits) reached(link Link) bool {
	return link.Ping >= l.Ping || link.Jitter >= l.Jitter || link.Loss >= l.Loss
}

// PingStats returns the median of samples (the lower, of two) and their mean
// absolute deviation from it; or zeros, if there are none.
func PingStats(samples []time.Duration) (median, jitter time.Duration) {
	var few [16]time.Duration
	sorted := append(few[:0], samples...)
	slices.Sort(sorted)
	return sortedStats(sorted)
}

func sortedStats(sorted []time.Duration) (median, jitter time.Duration) {
	if len(sorted) == 0 {
		return 0, 0
	}
	median = sorted[(len(sorted)-1)/2]
	for _, sample := range sorted {
		jitter += (sample - median).Abs()
	}
	return median, jitter / time.Duration(len(sorted))
}
