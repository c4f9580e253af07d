package arena

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestTheDeadWatchForTwoSecondsAndReturnAsNew(t *testing.T) {
	r := newRange(t)
	killer, victim := r.enter(15, 0), r.enter(25, 0)
	seat, place := r.SeatOf(victim), read[Pos](r, victim)
	r.hold(killer, Input{Rifle: true}, 4*rifleReload+1)
	require.False(t, r.Alive(victim))

	r.wait(2*second - 1)
	assert.Zero(t, seat.Controls())
	assert.Equal(t, place, read[Pos](r, seat.Viewpoint()))

	r.wait(1)
	assert.Zero(t, r.lost(seat.Controls()))
	assert.Equal(t, seat.Controls(), seat.Viewpoint())
	assert.Equal(t, 2, ecs.Count(r.World))
}

func TestLeavingWhileDeadLeavesNothingBehind(t *testing.T) {
	r := newRange(t)
	me := r.enter(15, 0)
	seat := r.SeatOf(me)
	ecs.Add(r.World, me, Health{})
	r.hold(me, Input{Rocket: true}, 1)
	require.Equal(t, 1, r.rockets())
	r.Leave(seat)
	r.wait(3 * second)
	assert.Zero(t, ecs.Count(r.World))
}

func TestHealthAndWeaponsReachOnlyTheirOwner(t *testing.T) {
	m := sessiontest.New(t, Game, sessiontest.Config{Seed: 1})
	me, other := m.Join(client.Bot{}).View(), m.Join(client.Bot{}).View()
	m.Run(time.Second)
	w := me.World()
	assert.True(t, ecs.Has[Health](w, me.Me()) && ecs.Has[Weapons](w, me.Me()))
	assert.True(t, ecs.Has[Stance](w, other.Me()))
	assert.False(t, ecs.Has[Health](w, other.Me()) || ecs.Has[Weapons](w, other.Me()))
}
