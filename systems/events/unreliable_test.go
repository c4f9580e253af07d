package events_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

func TestUnreliableEventsAreOrderedUnlessTheySayNot(t *testing.T) {
	byNumber := func(a, b note) int { return cmp.Compare(a.N, b.N) }
	for _, delivery := range []ecs.Delivery{ecs.High, ecs.High | ecs.Unordered} {
		var up []note
		m := start(t, "rtt=40ms,dup=30%,reorder=30%", ecs.Event[note](delivery), collect(&up, 100, delivery))
		p := join(m)
		down := heard[note](p)
		for _, n := range notes(300) {
			ecs.Emit(m.World(), n)
			require.NoError(t, client.Send(p.Client, n))
			m.Step()
		}
		m.Run(settle)
		for _, got := range [][]note{up, *down} {
			if delivery&ecs.Unordered != 0 {
				assert.False(t, slices.IsSortedFunc(got, byNumber))
				assert.ElementsMatch(t, notes(300), got)
			} else {
				assert.True(t, slices.IsSortedFunc(got, byNumber))
				assert.Len(t, slices.Compact(slices.Clone(got)), len(got))
				assert.Greater(t, len(got), 150)
			}
		}
	}
}

type spark struct{ N uint32 }

func TestLowEventsGetOnlyWhatHighOnesLeave(t *testing.T) {
	m := start(t, "", ecs.Event[note](ecs.High), ecs.Event[spark](ecs.Low))
	p := join(m)
	high, low := heard[note](p), heard[spark](p)
	m.Run(settle)
	for _, n := range notes(130) { // most of a snapshot's budget, each
		ecs.Emit(m.World(), spark(n))
		ecs.Emit(m.World(), n)
	}
	m.Run(settle)
	assert.Equal(t, notes(130), *high)
	assert.NotEmpty(t, *low)
	assert.Less(t, len(*low), 130)
	assert.EqualValues(t, 130-len(*low), m.Session().Stats().Events.Dropped)
}

func TestHighEventsAndEntitiesCannotStarveReliableOnes(t *testing.T) {
	m := start(t, "", ecs.Event[spark](ecs.High), ecs.Event[blob](), ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, at *place) { at.X = w.Rand().Float32() })
		for range 100 {
			ecs.Emit(w, spark{})
		}
	}))
	for range 500 {
		m.World().Spawn(place{})
	}
	got := heard[blob](join(m))
	ecs.Emit(m.World(), noise(1, 10_000))
	m.RunUntil(5*time.Second, func() bool { return len(*got) == 1 })
}

func TestAPoorLinkGoesWithoutLowEvents(t *testing.T) {
	m := start(t, "", ecs.Event[note](ecs.High), ecs.Event[spark](ecs.Low))
	good, poor := join(m), join(m)
	poor.SetLink("rtt=400ms")
	m.Run(15 * time.Second)
	toGood, toPoor, high := heard[spark](good), heard[spark](poor), heard[note](poor)
	ecs.Emit(m.World(), spark{})
	ecs.Emit(m.World(), note{})
	m.Run(time.Second)
	assert.Equal(t, []int{1, 0, 1}, []int{len(*toGood), len(*toPoor), len(*high)})
	assert.EqualValues(t, 1, m.Session().Stats().Events.Shed)
}
