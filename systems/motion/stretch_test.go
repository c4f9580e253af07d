package motion_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/motion"
)

func ringedRules() *motion.Rules {
	type pos struct{ X, Y float32 }
	return motion.NewRules(ecs.Define("rings", ecs.Component[pos](), systems.Interest[pos]()))
}

func TestTheDelayFollowsTheDivisorGentlyAndWithinTheRing(t *testing.T) {
	rules, stretch := ringedRules(), motion.Stretch(0)
	for _, leg := range []struct{ divisor, lag int }{{2, 7}, {4, 15}, {8, 15}, {1, 3}} {
		for range 300 {
			before := rules.MaxLag(stretch)
			stretch = rules.Ease(stretch, leg.divisor, 1)
			require.InDelta(t, before, rules.MaxLag(stretch), 0.101)
		}
		assert.InDelta(t, leg.lag, rules.MaxLag(stretch), 0)
	}
}

func TestAnHonestStretchIsTakenAndAnyOtherIsHeldToTheDivisor(t *testing.T) {
	rules := ringedRules()
	rapid.Check(t, func(t *rapid.T) {
		var (
			leeway   motion.Leeway
			honest   motion.Stretch
			divisors []int
		)
		late := rapid.IntRange(0, 60).Draw(t, "frames late")
		play := func(divisor, frames int) {
			for range frames {
				leeway.Follow(rules, divisor)
				if divisors = append(divisors, divisor); len(divisors) > late {
					honest = rules.Ease(honest, divisors[len(divisors)-1-late], 1)
				}
				require.InDelta(t, float64(honest), float64(leeway.Hold(honest)), 1e-4)
			}
		}
		for _, divisor := range rapid.SliceOfN(rapid.IntRange(1, 8), 0, 8).Draw(t, "divisors") {
			play(divisor, rapid.IntRange(1, 150).Draw(t, "frames"))
		}
		play(2, 400)
		require.Equal(t, []motion.Stretch{1, 1}, []motion.Stretch{leeway.Hold(0), leeway.Hold(7)})
	})
}
