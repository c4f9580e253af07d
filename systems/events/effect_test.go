package events_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

type (
	trigger struct {
		Pull bool `net:"pulse"`
	}
	gun struct{ Shots, Knocks uint32 }
)

func TestAnEffectFiresAtOnceAndOnceAndReachesOthers(t *testing.T) {
	m := start(t, "rtt=200ms", ecs.Input[trigger](), ecs.Component[gun](ecs.Predicted), ecs.Event[note](ecs.Effect), ecs.Event[spark](),
		ecs.Shared(func(w *ecs.World) {
			ecs.Each2(w, func(e ecs.Entity, in *trigger, g *gun) {
				if in.Pull {
					g.Shots++
					ecs.Emit(w, note{g.Shots}, ecs.Seeing(e))
					ecs.Emit(w, spark{g.Shots}, ecs.Seeing(e))
				}
			})
		}),
		// Every snapshot disagrees with the prediction, so the shot's tick is replayed.
		ecs.Server(func(w *ecs.World) { ecs.Each(w, func(_ ecs.Entity, g *gun) { g.Knocks++ }) }))
	me, other := join(m), join(m)
	ecs.Add(m.World(), me.Seat().Controls(), gun{})
	mine, theirs, ordinary := heard[note](me), heard[note](other), heard[spark](me)
	m.Run(3 * time.Second)
	replays := me.Stats().Replays
	client.SetInput(me.Client, trigger{true})
	m.Run(50 * time.Millisecond)
	assert.Equal(t, []int{1, 0, 0}, []int{len(*mine), len(*theirs), len(*ordinary)})
	m.Run(time.Second)
	assert.Greater(t, me.Stats().Replays, replays+5)
	assert.Equal(t, []int{1, 1, 1}, []int{len(*mine), len(*theirs), len(*ordinary)})
}

func TestAnEffectThatNoClientPredictsComesFromTheServer(t *testing.T) {
	m := start(t, "", ecs.Event[note](ecs.Effect), ecs.Shared(func(w *ecs.World) {
		if w.Tick() == 120 {
			ecs.Emit(w, note{}, ecs.Only(w.Seat(1)))
		}
	}))
	got := heard[note](join(m))
	m.Run(3 * time.Second)
	assert.Len(t, *got, 1)
}
