package ecs_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestSeatsFillAndAreReused(t *testing.T) {
	w := ecs.NewWorld(baseGame, ecs.Settings{Seats: 2})
	ann, bob := join(t, w, "ann"), join(t, w, "bob")
	_, err := w.Join("cy")
	require.ErrorIs(t, err, ecs.ErrFull)
	w.Leave(ann)
	cy := join(t, w, "cy")
	w.Leave(ann)
	ann.Control(w.Spawn())
	assert.Equal(t, []*ecs.Seat{cy, bob}, slices.Collect(w.Seats()))
	assert.Equal(t, ecs.SeatID(1), cy.ID())
	assert.Equal(t, "cy", cy.Player())
	assert.Zero(t, ecs.Count(w, ecs.With[ecs.Owner]()), "a player who left has no hold on the id")
	assert.Nil(t, w.Seat(0))
	assert.Nil(t, w.Seat(999))
}

func TestHooksSurroundASeatsLife(t *testing.T) {
	var lastSeen []Pos
	w := newWorld(
		ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(Pos{X: 4})) }),
		ecs.OnLeave(func(w *ecs.World, s *ecs.Seat) { lastSeen = append(lastSeen, *ecs.Get[Pos](w, s.Controls())) }))
	seat := join(t, w, "ann")
	avatar, turret := seat.Controls(), w.Spawn(ecs.Owner{Seat: seat.ID()})
	assert.True(t, ecs.Has[Keys](w, avatar))
	assert.Same(t, seat, w.SeatOf(turret))
	w.Leave(seat)
	join(t, w, "bob")
	assert.Equal(t, []Pos{{X: 4}}, lastSeen)
	assert.False(t, w.Alive(avatar))
	assert.True(t, w.Alive(turret))
	assert.Nil(t, w.SeatOf(turret))
}

func TestControlMovesTheInput(t *testing.T) {
	w := newWorld()
	ann, bob, body, car := join(t, w, "ann"), join(t, w, "bob"), w.Spawn(), w.Spawn()
	ann.Control(body)
	ann.Control(car)
	assert.Equal(t, []ecs.Entity{car}, entitiesOf(w, ecs.With[Keys]()))
	assert.Same(t, ann, w.SeatOf(body))

	ecs.Get[Keys](w, car).Jump = true
	bob.Control(car)
	assert.Zero(t, ann.Controls())
	assert.Same(t, bob, w.SeatOf(car))
	assert.Equal(t, &Keys{}, ecs.Get[Keys](w, car))
	bob.Control(0)
	assert.Empty(t, entitiesOf(w, ecs.With[Keys]()))
}

func TestTheViewFallsBackAsEntitiesEnd(t *testing.T) {
	w := newWorld()
	seat, body, star := join(t, w, "ann"), w.Spawn(), w.Spawn()
	seat.Control(body)
	seat.Follow(star)
	assert.Equal(t, star, seat.Viewpoint())
	assert.Nil(t, w.SeatOf(star))
	w.Despawn(star)
	assert.Equal(t, body, seat.Viewpoint())
	w.Despawn(body)
	assert.Zero(t, seat.Viewpoint())
}
