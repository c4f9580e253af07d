package sight

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/simd"
)

var everywhere = Box{ecs.Vec3{X: -50, Y: -50, Z: -50}, ecs.Vec3{X: 50, Y: 50, Z: 50}}

// blocked reports whether a segment meets any of the boxes.
func blocked(boxes []Box, from, to ecs.Vec3) bool {
	return slices.ContainsFunc(boxes, func(b Box) bool {
		enter, exit := float32(0), float32(1)
		for axis, rate := range to.Sub(from).Array() {
			low, high := b.Min.Sub(from).Array()[axis]/rate, b.Max.Sub(from).Array()[axis]/rate
			enter, exit = max(enter, min(low, high)), min(exit, max(low, high))
		}
		return enter <= exit
	})
}

func TestWhatIsCalledHiddenCannotBeSeenFromWithinReach(t *testing.T) {
	const reach, body = 2, 0.5
	random := rand.New(rand.NewPCG(1, 2))
	within := func(size float32) ecs.Vec3 {
		return ecs.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}.Scale(2 * size)
	}
	var shadows Shadows
	checked := 0
	for range 1000 {
		boxes := make([]Box, 8)
		for i := range boxes {
			centre, half := within(8), [3]float32{1 + 12*random.Float32(), 1 + 12*random.Float32(), 1 + 12*random.Float32()}
			half[i%3] = 0.1 + random.Float32()
			corner := ecs.Vec3{X: half[0], Y: half[1], Z: half[2]}
			boxes[i] = Box{centre.Sub(corner), centre.Add(corner)}
		}
		occluders, err := New(boxes, ecs.Vec3{X: body, Y: body, Z: body}, false)
		require.NoError(t, err)
		eye := within(10)
		shadows.Cast(occluders, eye, reach, everywhere)
		for range 20 {
			first := within(1).Unit()
			at, halfway := within(20), eye.Add(first.Scale(reach/2))
			moved := halfway.Add(first.Add(within(1)).Unit().Scale(reach / 2))
			if hides(&shadows, at) && !blocked(boxes, eye, halfway) && !blocked(boxes, halfway, moved) {
				checked++
				require.True(t, blocked(boxes, moved, at.Add(within(body))), "%v from %v past %v", at, eye, boxes)
			}
		}
	}
	assert.Greater(t, checked, 2000)
}

func hides(s *Shadows, at ecs.Vec3) bool {
	return s.Hide(&simd.Points{{at.X}, {at.Y}, {at.Z}}, 1) != 0
}

func TestAnEyeInACornerOfBrickWallsSeesNothingOutside(t *testing.T) {
	var bricks []Box
	for at := float32(0); at < 20; at++ {
		bricks = append(bricks,
			Box{ecs.Vec3{X: at}, ecs.Vec3{X: at + 1, Y: 1}},
			Box{ecs.Vec3{Y: at}, ecs.Vec3{X: 1, Y: at + 1}})
	}
	occluders, err := New(bricks, ecs.Vec3{X: 0.5, Y: 0.5}, true)
	require.NoError(t, err)
	var shadows Shadows
	shadows.Cast(occluders, ecs.Vec3{X: 2, Y: 2}, 3, everywhere)
	assert.True(t, hides(&shadows, ecs.Vec3{X: -3, Y: 10}))
	assert.True(t, hides(&shadows, ecs.Vec3{X: 10, Y: -3}))
	assert.False(t, hides(&shadows, ecs.Vec3{X: 10, Y: 10}))
}
