package session_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

func TestASteadyTickAllocatesNothing(t *testing.T) {
	type orbit struct {
		X, Y  float32 `net:"min=-512,max=512,step=1/64,lerp"`
		Phase float32 `net:"-"`
	}
	circling := ecs.Options(
		ecs.Component[orbit](), systems.Interest[orbit](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { ecs.Add(w, seat.Controls(), orbit{Phase: float32(seat.ID())}) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each(w, func(_ ecs.Entity, o *orbit) {
				sin, cos := math.Sincos(float64(w.Tick()%120)*math.Pi/60 + float64(o.Phase))
				o.X, o.Y = float32(130*cos), float32(130*math.Sin(float64(o.Phase))*sin)
			})
		}),
	)
	for _, budget := range []int{3000, systems.Unlimited} {
		m := sessiontest.New(t, walk(circling, systems.Budget(budget)), sessiontest.Config{Link: "rtt=20ms..200ms", Seats: 6})
		for i := range 150 {
			m.World().Spawn(orbit{Phase: float32(i)})
		}
		for range 6 {
			m.Join(hiker)
		}
		m.Run(20 * time.Second)
		var allocations float64
		for range 120 {
			// AllocsPerRun calls once to warm up, unmeasured: that is the clients' turn.
			turns := []func(){m.StepClients, func() { m.StepServer() }}
			allocations += testing.AllocsPerRun(1, func() {
				turns[0]()
				turns = turns[1:]
			})
		}
		assert.Zero(t, allocations, "with a budget of %d", budget)
	}
}
