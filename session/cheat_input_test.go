package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/wire/transport"
)

type (
	orders struct {
		Pace uint8      `net:"max=5"`
		Fire bool       `net:"pulse,cooldown=0.5"`
		Unit ecs.Entity `net:"owned"`
	}
	deeds struct{ Distance, Shots, Commands uint32 }
)

// drill is a game that trusts every input that reaches it.
func drill(options ...ecs.Option) *ecs.Game {
	return ecs.Define("drill",
		ecs.Component[deeds](), ecs.Input[orders](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(deeds{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, done *deeds, in *orders) {
				if done.Distance += uint32(in.Pace); in.Fire {
					done.Shots++
				}
				if in.Unit != 0 {
					done.Commands++
				}
			})
		}),
		ecs.Options(options...),
	)
}

func (c *cheater) deeds() deeds { return *ecs.Get[deeds](c.World(), c.seat.Controls()) }

// unchecked is [orders] as a modified client declares it: the same bits, and none of the limits.
type unchecked struct {
	Pace uint8 `net:"max=7"`
	Fire bool
	Unit ecs.Entity
}

func newUncheckedCheater(t *testing.T) *cheater {
	c := newCheater(t, drill())
	c.history = input.NewHistory(ecs.Define("drill", ecs.Input[unchecked]()))
	return c
}

func TestAFastClockGainsNothing(t *testing.T) {
	c := newCheater(t, drill())
	for tick, i := c.next(), 0; i < 120; i++ {
		for range 2 {
			record(c, tick, orders{Pace: 5}, input.Stamp{})
			tick++
		}
		c.send()
		c.step()
		require.LessOrEqual(t, c.deeds().Distance, uint32(5*(i+1)))
	}
	assert.NotZero(t, c.deeds().Distance)
	assert.NotZero(t, c.Stats().Inputs.Early)
}

func TestExtraInputsForATickGainNothing(t *testing.T) {
	c := newCheater(t, drill())
	for range 60 {
		for pace := range uint8(3) {
			record(c, c.next(), orders{Pace: 3 + pace}, input.Stamp{})
			c.send()
		}
		c.step()
	}
	assert.Equal(t, deeds{Distance: 5 * 60}, c.deeds())
}

func TestAValueOutOfRangeDoesNothingAndRaisesSuspicion(t *testing.T) {
	c := newUncheckedCheater(t)
	for range 10 {
		play(c, unchecked{Pace: 7}, input.Stamp{})
	}
	assert.Zero(t, c.deeds())
	assert.InDelta(t, 10, c.seat.Suspicion, 0.1)
}

func TestFiringWithinACooldownDoesNothingAndRaisesSuspicion(t *testing.T) {
	c := newUncheckedCheater(t)
	for range 120 {
		play(c, unchecked{Pace: 1, Fire: true}, input.Stamp{})
	}
	assert.Equal(t, deeds{Distance: 120, Shots: 4}, c.deeds())
	assert.Greater(t, c.seat.Suspicion, float32(100))
}

func TestOnlyAnOwnedEntityCanBeNamed(t *testing.T) {
	c := newCheater(t, drill())
	w := c.World()
	rival, err := w.Join("alice")
	require.NoError(t, err)
	gone := w.Spawn(ecs.Owner{Seat: c.seat.ID()})
	w.Despawn(gone)
	for _, unit := range []ecs.Entity{rival.Controls(), w.Spawn(deeds{}), gone, 1<<22 - 1} {
		play(c, orders{Unit: unit}, input.Stamp{})
	}
	assert.Zero(t, c.deeds())
	assert.EqualValues(t, 4, c.Stats().Inputs.Rejected)
	assert.Zero(t, c.seat.Suspicion, "an honest player can name what it has just lost")

	play(c, orders{Unit: w.Spawn(ecs.Owner{Seat: c.seat.ID()})}, input.Stamp{})
	assert.Equal(t, deeds{Commands: 1}, c.deeds())
}

func TestValidatorsClampAndReject(t *testing.T) {
	c := newCheater(t, drill(
		systems.Validate(func(_ *ecs.World, _ *ecs.Seat, in *orders) bool { in.Pace = min(in.Pace, 3); return true }),
		systems.Validate(func(_ *ecs.World, _ *ecs.Seat, in *orders) bool { return !in.Fire || in.Pace == 0 }),
	))
	play(c, orders{Pace: 5}, input.Stamp{})
	assert.Equal(t, deeds{Distance: 3}, c.deeds())
	c.step()
	assert.Equal(t, deeds{Distance: 6}, c.deeds(), "the stand-in for a missing input is checked too")
	play(c, orders{Pace: 1, Fire: true}, input.Stamp{})
	assert.Equal(t, deeds{Distance: 6}, c.deeds())
	assert.EqualValues(t, 1, c.Stats().Inputs.Rejected)
}

func TestAKickedPlayerIsToldAndLeaves(t *testing.T) {
	left := 0
	m := sessiontest.New(t, walk(ecs.OnLeave(func(*ecs.World, *ecs.Seat) { left++ })), sessiontest.Config{Link: "rtt=60ms"})
	kicked, other := m.Join(hiker), m.Join(client.Bot{})
	m.Run(time.Second)
	e := kicked.Seat().Controls()
	kicked.Seat().Kick()
	m.Run(time.Second)
	require.ErrorIs(t, kicked.Err(), transport.Kicked)
	assert.Equal(t, 1, left)
	assert.Nil(t, kicked.Seat())
	assert.False(t, m.World().Alive(e))
	assertPlaying(t, m.World(), other.Client)
}
