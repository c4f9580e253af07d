package events_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

func TestEmittingAndWritingReplicasAllocateNothing(t *testing.T) {
	type line struct {
		Text  string `net:"len=16"`
		Notes []note `net:"len=4"`
	}
	lines := []line{{"one", notes(1)}, {"three", notes(3)}}
	m := sessiontest.NewBench(t, ecs.Define("busy", ecs.Event[line](), ecs.Event[note](ecs.High), systems.Replicated(systems.Delivery[line]{Hz: 20}),
		ecs.OnStart(func(w *ecs.World) { systems.NewReplica(w, "line", line{}) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Emit(w, lines[w.Tick()%2])
			ecs.Emit(w, note{}, ecs.Only(w.Seat(1)))
			*systems.ReplicaNamed[line](w, "line").Write(w) = lines[w.Tick()%2]
		})), sessiontest.Config{Seed: 1, Link: "rtt=60ms,loss=2%"})
	got := heard[line](m.Join(client.Bot{}))
	m.Run(20 * time.Second)
	m.Measure(10*time.Second, nil)
	assert.Greater(t, len(*got), 1700)
	assert.Less(t, m.Cost().Allocs, uint64(10), "in 600 ticks; the runtime makes a few of its own")
}
