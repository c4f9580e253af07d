package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/wire/transport"
)

// logged returns a match whose joins and leaves are recorded.
func logged(t *testing.T, config sessiontest.Config) (*sessiontest.Match, *[]string) {
	var events []string
	return sessiontest.New(t, walk(
		ecs.OnJoin(func(_ *ecs.World, seat *ecs.Seat) { events = append(events, "join "+seat.Player()) }),
		ecs.OnLeave(func(_ *ecs.World, seat *ecs.Seat) { events = append(events, "leave "+seat.Player()) }),
	), config), &events
}

func TestAnotherBuildIsToldWhyItIsRefused(t *testing.T) {
	type extra struct{ Value uint8 }
	m, events := logged(t, sessiontest.Config{})
	others := []*sessiontest.Player{
		m.JoinAs("component", walk(ecs.Component[extra]()), hiker),
		m.JoinAs("rates", walk(ecs.TickRates(ecs.Rates{Replicate: 10})), hiker),
	}
	m.Run(time.Second)
	for _, p := range others {
		assert.ErrorIs(t, p.Err(), transport.WrongSchema)
	}
	assert.Empty(t, *events)
}

func TestAFullSessionRefusesUntilSomeoneLeaves(t *testing.T) {
	m, events := logged(t, sessiontest.Config{Seats: 1})
	first := m.Join(hiker)
	m.Run(time.Second)
	second := m.Join(hiker)
	m.Run(time.Second)
	assert.ErrorIs(t, second.Err(), transport.SessionFull)

	first.Leave()
	m.Run(200 * time.Millisecond)
	third := m.Join(hiker)
	m.Run(time.Second)
	assertPlaying(t, m.World(), third.Client)
	assert.Equal(t, []string{"join p1", "leave p1", "join p3"}, *events)
	assert.Equal(t, 1, ecs.Count(third.View().Latest(), ecs.With[walker]()))
}

func TestANewerConnectionTakesOverTheSeat(t *testing.T) {
	m, events := logged(t, sessiontest.Config{Seats: 1})
	old := m.JoinAs("ann", walk(), hiker)
	m.Run(time.Second)
	body := old.View().Me()
	newer := m.JoinAs("ann", walk(), hiker)
	m.Run(12 * time.Second)
	assert.ErrorIs(t, old.Err(), transport.Replaced)
	assertPlaying(t, m.World(), newer.Client)
	assert.Equal(t, body, newer.View().Me())
	assert.Equal(t, []string{"join ann"}, *events)
}

func TestAVanishedPlayerTimesOutAndDisturbsNobody(t *testing.T) {
	m, events := logged(t, sessiontest.Config{})
	gone, stays := m.Join(hiker), m.Join(hiker)
	m.Run(time.Second)
	body := gone.View().Me()
	gone.SetLink("loss=100%")
	m.Run(session.HoldTime - time.Second)
	assert.True(t, m.Session().Seated("p1"))
	m.Run(2 * time.Second)
	assert.False(t, m.Session().Seated("p1"))
	assert.ErrorIs(t, gone.Err(), transport.TimedOut)
	assert.ElementsMatch(t, []string{"join p1", "join p2", "leave p1"}, *events)
	assertPlaying(t, m.World(), stays.Client)
	assert.False(t, stays.View().Latest().Alive(body))
}

func TestAConnectionFollowsItsPlayerToANewAddress(t *testing.T) {
	m, events := logged(t, sessiontest.Config{Link: "rtt=60ms,loss=5%"})
	p := m.Join(hiker)
	m.Run(2 * time.Second)
	for range 3 {
		p.Roam()
		m.Run(2 * time.Second)
		assertPlaying(t, m.World(), p.Client)
	}
	assert.Equal(t, []string{"join p1"}, *events)
}
