package crowd_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/examples/crowd"
)

func TestTheSeedDecidesTheMotion(t *testing.T) {
	assert.Equal(t, crowd.Generate(1), crowd.Generate(1))
	assert.NotEqual(t, crowd.Generate(1).Pose(0, 0), crowd.Generate(2).Pose(0, 0))
}

func TestGeneratedPlayersAreRestless(t *testing.T) {
	const entities, frames = 8, 6000
	m, shares := crowd.Generate(1), map[string]float64{}
	for entity := range entities {
		for frame := range frames {
			a, b := m.Pose(entity, frame), m.Pose(entity, frame+1)
			speed := crowd.FrameRate * math.Hypot(float64(b.X-a.X), float64(b.Y-a.Y))
			turn := crowd.FrameRate * math.Abs(math.Remainder(float64(b.Yaw-a.Yaw), 2*math.Pi))
			for doing, is := range map[string]bool{
				"running": speed > 5, "pausing": speed < 0.5, "teleporting": speed > 50,
				"jumping": a.Z != b.Z, "turning": turn > 0.2, "flicking": turn > 5,
			} {
				if is {
					shares[doing] += 1.0 / (entities * frames)
				}
			}
		}
	}
	for doing, about := range map[string]float64{
		"running": 0.75, "pausing": 0.08, "teleporting": 0.002, "jumping": 0.3, "turning": 0.7, "flicking": 0.1,
	} {
		assert.InEpsilon(t, about, shares[doing], 0.5, doing)
	}
}
