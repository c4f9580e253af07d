package ecs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

type (
	Pos struct {
		X, Y, Z float32 `net:"min=-4096,max=4096,step=1/64,lerp"`
	}
	Vel struct {
		X, Y float32 `net:"min=-32,max=32,step=1/8"`
	}
	Health struct {
		HP uint8 `net:"max=100"`
	}
	// Brain has padding after its first field.
	Brain struct {
		Awake  bool
		Target ecs.Entity
		Memory [3]int16
	}
	Frozen struct{}
	Keys   struct{ Jump bool }
	Round  struct {
		Number uint8
		Clock  float64
	}
)

var baseGame = ecs.Define("base",
	ecs.Component[Pos](ecs.Predicted), ecs.Component[Vel](ecs.TeamOnly), ecs.Component[Health](ecs.OwnerOnly),
	ecs.Component[Brain](ecs.ServerOnly), ecs.Component[Frozen](), ecs.Input[Keys](), ecs.Resource(Round{Number: 1}))

func newWorld(options ...ecs.Option) *ecs.World {
	return ecs.NewWorld(baseGame.With(options...), ecs.Settings{Seed: 1})
}

func entitiesOf(w *ecs.World, filters ...ecs.Filter) (entities []ecs.Entity) {
	for table := range ecs.Tables(w, filters...) {
		entities = append(entities, table.Entities()...)
	}
	return entities
}

func join(t *testing.T, w *ecs.World, player string) *ecs.Seat {
	t.Helper()
	seat, err := w.Join(player)
	require.NoError(t, err)
	return seat
}

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return ""
}

// churn is a system that makes every kind of change, by the world's own randomness.
func churn(w *ecs.World) {
	random := w.Rand()
	ecs.ResourceOf[Round](w).Clock += random.Float64()
	for range random.IntN(12) {
		if at := (Pos{X: random.Float32() * 100}); random.IntN(2) == 0 {
			w.Spawn(at, Vel{X: random.Float32()})
		} else {
			w.Spawn(at, Health{uint8(random.IntN(100))}, Brain{Awake: true, Memory: [3]int16{-1, 2, -3}})
		}
	}
	if random.IntN(4) == 0 {
		ecs.Each2(w, func(_ ecs.Entity, p *Pos, v *Vel) { p.X += v.X }, ecs.Without[Frozen]())
	}
	for table := range ecs.Tables(w) {
		for _, e := range table.Entities() {
			switch random.IntN(600) {
			case 0, 1, 2, 3, 4, 5, 6, 7:
				w.Despawn(e)
			case 8:
				ecs.Add(w, e, Frozen{})
			case 9:
				ecs.Remove[Vel](w, e)
			case 10:
				ecs.Add(w, e, Health{uint8(random.IntN(3))})
			case 11:
				ecs.Add(w, e, ecs.Owner{Seat: ecs.SeatID(random.IntN(4))})
			case 12:
				ecs.Add(w, e, ecs.Team(random.IntN(3)))
			case 13:
				ecs.Get[Pos](w, e).Y += random.Float32() / 64
			case 14:
				ecs.Add(w, e, Brain{Target: e})
			}
		}
	}
}
