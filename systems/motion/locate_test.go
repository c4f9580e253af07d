package motion_test

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
)

func TestSteadyMotionIsExactWhicheverSamplesAreMissing(t *testing.T) {
	type pos struct{ X, Y float32 }
	const newest, extrapolation = 100, 2
	rules := motion.NewRules(ecs.Define("line", ecs.Component[pos]()))
	position := func(age int) ecs.Vec3 { return ecs.Vec3{X: float32(newest - age)} }
	rapid.Check(t, func(t *rapid.T) {
		trail := motion.Trail{Newest: newest, Ages: rapid.Uint64Min(1).Draw(t, "ages")}
		at := rapid.Float64Range(newest-63, newest+10).Draw(t, "at")
		first, last := float64(newest+1-bits.Len64(trail.Ages)), float64(newest-bits.TrailingZeros64(trail.Ages))
		if last > first {
			last += extrapolation
		}
		span, _, begun := rules.Locate(trail, at, nil, motion.Vantage{}, position)
		require.Equal(t, at >= first, begun)
		require.InDelta(t, min(max(at, first), last), span.At(position).X, 1e-3)
	})
}
