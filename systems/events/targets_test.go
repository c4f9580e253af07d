package events_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestEachTargetGetsItsOwnInOneOrder(t *testing.T) {
	for _, delivery := range []ecs.Delivery{ecs.Reliable, ecs.High, ecs.Low} {
		m := start(t, "", ecs.Event[note](delivery), systems.Interest[place](systems.Ring{Radius: 10, Hz: 20}, systems.Ring{Radius: 100, Hz: 5}))
		w, near, far, away := m.World(), join(m), join(m), join(m)
		ecs.Get[place](w, far.Seat().Controls()).X, ecs.Get[place](w, away.Seat().Controls()).X = 50, 500
		near.Seat().Team, away.Seat().Team = 1, 1
		bell := w.Spawn(place{})
		toNear, toFar, toAway := heard[note](near), heard[note](far), heard[note](away)
		m.Run(settle)
		for n, to := range []ecs.Target{{}, ecs.Only(far.Seat()), ecs.OnTeam(1), ecs.Seeing(bell), ecs.Near(bell), ecs.Only(nil), ecs.Seeing(0), ecs.Only(near.Seat()), {}} {
			ecs.Emit(w, note{uint32(n)}, to)
		}
		m.Run(settle)
		assert.Equal(t, []note{{0}, {2}, {3}, {4}, {7}, {8}}, *toNear)
		assert.Equal(t, []note{{0}, {1}, {3}, {8}}, *toFar)
		assert.Equal(t, []note{{0}, {2}, {8}}, *toAway)
	}
}

func TestSeeingTellsNothingOfWhatIsHiddenOrGone(t *testing.T) {
	type cloak struct{ On bool }
	m := start(t, "rtt=200ms", ecs.Event[note](), ecs.Component[cloak](), systems.Interest[place](),
		systems.Filter(func(_ *ecs.World, _ *ecs.Seat, _ ecs.Entity, c cloak) bool { return !c.On }))
	w, got := m.World(), heard[note](join(m))
	hidden, fading, dying := w.Spawn(place{}, cloak{true}), w.Spawn(place{}, cloak{}), w.Spawn(place{})
	m.Run(time.Second)
	ecs.Get[cloak](w, fading).On = true
	ecs.Emit(w, note{1}, ecs.Seeing(dying))
	w.Despawn(dying)
	m.Run(50 * time.Millisecond)
	w.Spawn(place{}) // which may take the dead one's index
	for range 60 {
		for _, e := range []ecs.Entity{hidden, fading, dying} {
			ecs.Emit(w, note{2}, ecs.Seeing(e))
			ecs.Emit(w, note{3}, ecs.Near(e))
		}
		m.Step()
	}
	assert.Equal(t, []note{{1}}, *got)
}

func TestASeatsNextHolderGetsNoneOfItsEvents(t *testing.T) {
	m := start(t, "", ecs.Event[note]())
	first := join(m)
	seat := first.Seat()
	first.Leave()
	m.Run(settle)
	next := join(m)
	got := heard[note](next)
	require.Equal(t, seat.ID(), next.Seat().ID())
	ecs.Emit(m.World(), note{}, ecs.Only(seat))
	m.Run(settle)
	assert.Empty(t, *got)
}

func TestHandlersMayEmitSendAndClose(t *testing.T) {
	m := start(t, "", ecs.Event[note](), ecs.ClientEvent(func(w *ecs.World, from *ecs.Seat, n note) {
		ecs.Emit(w, note{n.N + 1}, ecs.Only(from))
		ecs.Emit(w, blob{N: n.N + 1}, ecs.Only(from))
	}, ecs.Guard[note]{PerSecond: 100, Open: true}), ecs.Event[blob]())
	p := join(m)
	got, after := heard[note](p), heard[blob](p)
	client.On(p.Client, func(n note) {
		if n.N == 3 {
			p.Leave()
		} else {
			require.NoError(t, client.Send(p.Client, n))
		}
	})
	require.NoError(t, client.Send(p.Client, note{}))
	m.Run(time.Second)
	assert.Equal(t, []note{{1}, {2}, {3}}, *got)
	assert.Len(t, *after, 2)
	assert.Error(t, client.Send(p.Client, note{}))
}
