package arena

import (
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

// testRange is the hall with players placed by hand.
type testRange struct {
	*ecs.World
	t require.TestingT
}

func newRange(t require.TestingT) testRange {
	return testRange{ecs.NewWorld(Game, ecs.Settings{Seed: 1}), t}
}

// enter stands a new player on the floor.
func (r testRange) enter(x, y float32) ecs.Entity {
	seat, err := r.Join("player")
	require.NoError(r.t, err)
	ecs.Add(r.World, seat.Controls(), Pos{x, y, body.Z})
	return seat.Controls()
}

// hold gives a player one input for some ticks, and then lets go of its keys.
func (r testRange) hold(e ecs.Entity, in Input, ticks int) {
	ecs.Add(r.World, e, in)
	r.wait(ticks)
	ecs.Add(r.World, e, Input{Yaw: in.Yaw, Pitch: in.Pitch})
}

func (r testRange) wait(ticks int) {
	for range ticks {
		r.Step()
	}
}

func (r testRange) lost(e ecs.Entity) int { return fullHealth - int(read[Health](r, e).HP) }

func (r testRange) rockets() int { return ecs.Count(r.World, ecs.With[Rocket]()) }

func read[T any](r testRange, e ecs.Entity) T {
	value, ok := ecs.Read[T](r.World, e)
	require.True(r.t, ok, "%v has no %T", e, value)
	return value
}
