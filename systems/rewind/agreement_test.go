package rewind_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

var distances = []float32{near, ramp, far}

func TestAMovingTargetIsRewoundToWhereItWasDrawn(t *testing.T) {
	for link, least := range map[string]float64{
		"": 1, "rtt=20ms": 1, "rtt=100ms": 1, "rtt=200ms": 1, "rtt=100ms,jitter=15ms": 0.99,
		"rtt=100ms,jitter=10ms,loss=2%": 0.98, "rtt=180ms,jitter=10ms,loss=2%": 0.98, "rtt=60ms,loss=10%": 0.95,
	} {
		for _, distance := range distances {
			g := newGallery(t, link)
			share, worst := g.compare(g.target(distance), nil)
			assert.GreaterOrEqual(t, share, least, "%s at %v m: off by up to %.3f m", link, distance, worst)
		}
	}
}

func TestATargetThatRestsAndWakesIsRewoundToWhereItWasDrawn(t *testing.T) {
	for _, ticks := range []int{23, 170} { // a pause within the ring of frames, and one beyond it
		for _, distance := range distances {
			g := newGallery(t, "rtt=100ms")
			e := g.target(distance)
			_, worst := g.compare(e, func(tick int) { ecs.Get[orbit](g.World(), e).Paused = tick/ticks%2 == 0 })
			assert.Less(t, worst, millimetres, "pauses of %d ticks at %v m", ticks, distance)
		}
	}
}

func TestATargetThatNeverMovedIsSeen(t *testing.T) {
	g := newGallery(t, "rtt=100ms,loss=2%")
	_, worst := g.compare(g.World().Spawn(pos{X: far}), nil)
	assert.Zero(t, worst)
}

func TestATargetThatGainsAndLosesAComponentIsRewoundToWhereItWasDrawn(t *testing.T) {
	// In a slow ring the server then follows the true curve for a moment, where the client cuts across it.
	for distance, tolerance := range map[float32]float64{near: millimetres, ramp: millimetres, far: 0.07} {
		g := newGallery(t, "rtt=100ms")
		e := g.target(distance)
		_, worst := g.compare(e, func(tick int) {
			switch tick % 100 {
			case 0:
				ecs.Add(g.World(), e, badge{})
			case 50:
				ecs.Remove[badge](g.World(), e)
			}
		})
		assert.Less(t, worst, tolerance, "at %v m", distance)
	}
}

func TestARiderIsRewoundWithItsCarrier(t *testing.T) {
	for _, distance := range distances {
		g := newGallery(t, "rtt=100ms")
		rider := g.World().Spawn(pos{}, systems.Rider{On: g.target(distance), Offset: ecs.Vec3{X: 2, Z: 1}})
		_, worst := g.compare(rider, nil)
		assert.Less(t, worst, millimetres, "at %v m", distance)
	}
}

func TestBeyondTheCapAPlayerMustLeadTheTarget(t *testing.T) {
	worst := func(link string, options ...ecs.Option) float64 {
		g := newGallery(t, link, options...)
		_, worst := g.compare(g.target(near), nil)
		return worst
	}
	// The target covers 0.6 m in 100 ms.
	assert.InDelta(t, 0.4, worst("rtt=300ms"), 0.15)
	assert.InDelta(t, 1.0, worst("rtt=400ms"), 0.15)
	assert.Less(t, worst("rtt=400ms", systems.RewindCap(300*time.Millisecond)), millimetres)
	assert.InDelta(t, 0.4, worst("rtt=200ms", systems.RewindCap(150*time.Millisecond)), 0.15)
}
