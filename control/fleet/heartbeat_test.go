package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
)

// oneMatch is a manager, and a server whose match has a player.
func oneMatch(t *testing.T) (*world, *fleet.Manager, *match) {
	w := newWorld(t)
	m := w.manage(nil)
	w.boot("a")
	w.pass(3 * time.Second)
	playing := w.play(m, "1")
	w.pass(2 * time.Second)
	return w, m, playing
}

func TestAServerIsDeadAfterThreeMissedHeartbeats(t *testing.T) {
	for name, fail := range map[string]func(*server){"killed": func(s *server) { s.gone = true }, "hung": func(s *server) { s.hung = true }} {
		t.Run(name, func(t *testing.T) {
			w, m, playing := oneMatch(t)
			fail(playing.server)
			w.pass(3 * time.Second)
			assert.Zero(t, m.Stats().Deaths)
			w.pass(time.Second)
			assert.False(t, w.routed(playing))
			w.pass(time.Minute)
			stats := m.Stats()
			assert.InDelta(t, 6, stats.SessionTime.Seconds(), 1)
			assert.Equal(t, fleet.Stats{MissedHeartbeats: 3, Deaths: 1, SessionsLost: 1, SessionTime: stats.SessionTime}, stats)
		})
	}
}

func TestTwoMissedHeartbeatsAreNoDeath(t *testing.T) {
	w, m, playing := oneMatch(t)
	playing.server.hung = true
	w.pass(2 * time.Second)
	playing.server.hung = false
	w.pass(time.Minute)
	assert.EqualValues(t, 2, m.Stats().MissedHeartbeats)
	assert.Zero(t, m.Stats().Deaths)
}

func TestAServerTakenForDeadCanComeBack(t *testing.T) {
	w, m, playing := oneMatch(t)
	playing.server.hung = true
	w.pass(10 * time.Second)
	playing.server.hung = false
	w.pass(2 * time.Second)
	assert.True(t, w.routed(playing))
	assert.Equal(t, 1, m.Stats().Players)
}

func TestARegistryOutageIsNoDeath(t *testing.T) {
	w, m, playing := oneMatch(t)
	w.registry.down = true
	w.pass(time.Minute)
	w.registry.down = false
	w.pass(5 * time.Second)
	assert.Zero(t, m.Stats().Deaths+m.Stats().MissedHeartbeats)
	assert.False(t, playing.ended)
	assert.True(t, w.routed(playing))
}

func TestARegistryThatComesBackEmptyIsRefilled(t *testing.T) {
	for phase := range time.Duration(10) {
		w := newWorld(t)
		w.pool.Warm = 20
		m := w.manage(w)
		w.pass(10 * time.Second)
		playing := w.play(m, "1")
		w.pass(10*time.Second + phase*tick)
		w.registry.Registry = registry.NewMemory(w.clock)
		w.pass(time.Second)
		assert.True(t, w.routed(playing))
		claim, err := w.registry.Get(t.Context(), control.ClaimKey(playing.seated[0]))
		require.NoError(t, err)
		assert.Equal(t, control.SeatClaim(playing.spec.Session), claim)
		w.pass(10 * time.Second)
		assert.Equal(t, 21, w.provided, "nothing is started for those that had yet to report")
		assert.Zero(t, m.Stats().Deaths)
	}
}

func TestAnEmptySessionEndsOnceItsReservationsLapse(t *testing.T) {
	w, m, playing := oneMatch(t)
	request := registry.Request{Pool: playing.spec.Pool(), Players: []string{"late"}, Until: w.now.Add(control.ReservationTime)}
	_, err := w.registry.Reserve(t.Context(), w.now, request)
	require.NoError(t, err)
	playing.seated = nil
	w.pass(control.ReservationTime - time.Second)
	assert.False(t, playing.ended)
	w.pass(3 * time.Second)
	assert.True(t, playing.ended)
	assert.False(t, w.routed(playing))
	assert.Equal(t, 1, m.Stats().Warm)
}

func TestARetiredServerFinishesItsMatchAndTakesNoOther(t *testing.T) {
	w := newWorld(t)
	w.slots = 2
	m, s := w.manage(nil), w.boot("a")
	w.pass(2 * time.Second)
	playing := w.play(m, "1")
	require.NoError(t, s.agent.Retire(t.Context(), ""))
	require.ErrorIs(t, m.Allocate(t.Context(), w.spec("1")), control.ErrNoCapacity)
	w.pass(time.Minute)
	assert.False(t, s.gone)
	playing.ended = true
	w.pass(10 * time.Second)
	assert.True(t, s.gone)
	assert.Zero(t, m.Stats().Deaths)
	assert.Zero(t, m.Stats().Processes)
}
