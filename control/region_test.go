package control_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/control"
)

func TestAPlayerGoesToTheNearestRegion(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		assert.Equal(t, "us", w.seat("a", pings(90, 20)).Session.Region)
		assert.Equal(t, "us", w.seat("b", pings(20, 60)).Session.Region, "an open session within the target is as good")
		c := w.seat("c", pings(20, 61))
		assert.Equal(t, "eu", c.Session.Region, "beyond the target, a nearer one opens")
		assert.Empty(t, c.Preferred)
	})
}

func TestAPlaceOnEarthStandsInForPings(t *testing.T) {
	paris, boston := control.EstimateRTTs(regions, 48.9, 2.4), control.EstimateRTTs(regions, 42.4, -71.1)
	assert.Less(t, paris["eu"], 20*ms)
	assert.Less(t, boston["us"], 20*ms)
	assert.InDelta(t, 90, paris["us"].Milliseconds(), 10)
	assert.Greater(t, control.EstimateRTTs(regions, -33.9, 151.2)["us"], 150*ms, "Sydney is out of reach")
}

func TestAPlayerWaitsRatherThanPlayTooFarAway(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("us", 1)
		w.seat("edge", pings(20, 150))
		near, nowhere := w.wait("near", pings(20, 151)), w.wait("nowhere", pings(151, 200))
		assert.Equal(t, []string{control.ForRoom, control.ForRegion}, []string{near.For, nowhere.For})
		assert.Empty(t, w.placed(5, near, nowhere))
		w.server("eu", 1)
		assert.Equal(t, []string{"near"}, w.placed(1, near, nowhere))
	})
}

func TestTheReplyNamesARegionThatWasFull(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 1}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		assert.Empty(t, w.seat("a", pings(20, 100)).Preferred)
		b := w.seat("b", pings(20, 100))
		assert.Equal(t, []string{"us", "eu"}, []string{b.Session.Region, b.Preferred})
		ticket := w.wait("c", pings(20, 100))
		w.server("us", 1)
		assert.Equal(t, "eu", w.poll(ticket).Preferred)
	})
}

func TestTheReplyNamesARegionThatWasDead(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		eu := w.server("eu", 2)
		w.server("us", 1)
		w.play("a", w.seat("a", pings(20, 100)))
		eu.hang()
		w.pass(control.Lifetime)
		assert.ErrorIs(t, w.refusal("a", pings(20, 100)), control.ErrUnavailable, "its seat is held for a restore")
		again := w.seat("b", pings(20, 100))
		assert.Equal(t, []string{"us", "eu"}, []string{again.Session.Region, again.Preferred})
	})
}
