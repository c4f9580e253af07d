package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// busyTicks returns on how many of a second's ticks six players are sent anything.
func busyTicks(t *testing.T, game *ecs.Game) (busy int) {
	m := sessiontest.New(t, game, sessiontest.Config{})
	for range 6 {
		m.Join(hiker)
	}
	m.Run(2 * time.Second)
	for range 60 {
		before := m.Session().Stats().BytesOut
		if m.Step(); m.Session().Stats().BytesOut > before {
			busy++
		}
	}
	for _, p := range m.Players() {
		assertPlaying(t, m.World(), p.Client)
	}
	return busy
}

func TestOnlyHeavyFramesWithNoFilterAreSentInShifts(t *testing.T) {
	assert.Equal(t, 20, busyTicks(t, walk()))
	session.WorkInShifts(t)
	assert.Equal(t, 60, busyTicks(t, walk()))
	assert.Equal(t, 20, busyTicks(t, walk(systems.Filter(func(*ecs.World, *ecs.Seat, ecs.Entity, walker) bool { return true }))))
}

func TestInShiftsEachEventArrivesOnceAndWithItsFrame(t *testing.T) {
	type chime struct{ Tick uint32 }
	session.WorkInShifts(t)
	m := sessiontest.New(t, walk(ecs.Event[chime](ecs.Reliable)), sessiontest.Config{Link: "rtt=40ms"})
	heard := make([][]uint32, 6)
	for i := range heard {
		p := m.Join(hiker)
		client.On(p.Client, func(c chime) {
			heard[i] = append(heard[i], c.Tick)
			assert.GreaterOrEqual(t, p.View().Latest().Tick(), uint64(c.Tick))
		})
	}
	m.Run(2 * time.Second)
	var rung []uint32
	for step := range 200 {
		rung = append(rung, uint32(m.World().Tick()+1))
		ecs.Emit(m.World(), chime{rung[step]})
		if m.Step(); step%19 == 0 {
			m.Migrate(50 * time.Millisecond)
		}
	}
	m.Run(time.Second)
	for _, chimes := range heard {
		assert.Equal(t, rung, chimes)
	}
}

func TestInShiftsPlayersPredictAndHitAsWell(t *testing.T) {
	session.WorkInShifts(t)
	m := sessiontest.New(t, arena.Game.With(arena.LineOfSight), sessiontest.Config{Seed: 1, Link: "rtt=60ms"})
	for range 24 {
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(20 * time.Second)
	for _, p := range m.Players() {
		require.NoError(t, p.Err())
		assert.Zero(t, p.Stats().Desyncs)
		assert.LessOrEqual(t, p.Stats().Corrections, uint64(1))
	}
	shots := m.Shots()
	assert.Greater(t, shots.Scored, 50)
	assert.Greater(t, shots.Agreement(), 0.98)
}
