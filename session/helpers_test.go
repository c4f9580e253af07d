package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

type (
	walker struct{ Steps, Tick uint32 }
	stride struct{ Length uint8 }
)

// walk is a game in which each player's input adds to its own count.
func walk(options ...ecs.Option) *ecs.Game {
	return ecs.Define("walk",
		ecs.Component[walker](), ecs.Input[stride](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(walker{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, me *walker, in *stride) {
				*me = walker{me.Steps + uint32(in.Length), uint32(w.Tick())}
			})
		}),
		ecs.Options(options...),
	)
}

var hiker = client.BotOf(func(v *client.View) stride { return stride{uint8(1 + v.Rand().IntN(9))} })

// assertPlaying checks that a client is in step with a world, in both directions.
func assertPlaying(t *testing.T, w *ecs.World, c *client.Client) {
	t.Helper()
	require.NoError(t, c.Err())
	me, _ := ecs.Read[walker](c.View().Latest(), c.View().Me())
	assert.InDelta(t, w.Tick(), me.Tick, 20)
	assert.InDelta(t, w.Tick(), c.Applied(), 20)
	assert.Zero(t, c.Stats().Desyncs)
}
