package fleet_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
)

func TestADeadServerIsTriedOnce(t *testing.T) {
	w := newWorld(t)
	w.slots = 16
	m, dead, alive := w.manage(nil), w.boot("a"), w.boot("b")
	w.pass(2 * time.Second)
	dead.gone = true
	assert.Same(t, alive, w.play(m, "1").server)
}

func TestAHeartbeatFromBeforeAStartDoesNotFreeItsSlot(t *testing.T) {
	w := newWorld(t)
	m := w.manage(nil)
	for range 100 {
		w.boot("a")
	}
	w.pass(2*time.Second + 4*tick)
	for range 50 {
		w.play(m, "1")
	}
	w.pass(tick)
	assert.Equal(t, 50, m.Stats().Warm)
	for range 50 {
		w.play(m, "1")
	}
	assert.ErrorIs(t, m.Allocate(t.Context(), w.spec("1")), control.ErrNoCapacity)
}

func TestASessionThatMayHaveStartedIsNotStartedAgain(t *testing.T) {
	w := newWorld(t)
	m, first, second := w.manage(nil), w.boot("a"), w.boot("b")
	w.pass(2 * time.Second)
	w.registry.down = true
	spec := w.spec("1")
	require.ErrorIs(t, m.Allocate(t.Context(), spec), errDown)
	assert.Len(t, first.matches, 1)
	assert.Empty(t, second.matches)
	w.registry.down = false
	w.pass(2 * time.Second)
	assert.True(t, w.matches[spec.ID].ended)
	assert.Equal(t, 2, m.Stats().Warm)
}

func TestSessionsStartOverHTTP(t *testing.T) {
	w := newWorld(t)
	serve := func() (*http.ServeMux, string) {
		mux := http.NewServeMux()
		listener := httptest.NewServer(fleet.Guard("secret", mux))
		t.Cleanup(listener.Close)
		return mux, listener.URL
	}
	client := fleet.Client{Credential: "secret", Registry: w.registry}
	require.ErrorIs(t, client.Allocate(t.Context(), w.spec("1")), control.ErrNoCapacity, "there is no manager yet")

	serverMux, serverURL := serve()
	s := w.boot("a", func(c *fleet.AgentConfig) { c.Process.URL = serverURL })
	serverMux.Handle("/", s.agent.Handler())
	managerMux, managerURL := serve()
	m := fleet.NewManager(fleet.ManagerConfig{Region: "eu", Registry: w.registry, Processes: client, URL: managerURL, Now: w.clock})
	managerMux.Handle("/", m.Handler())
	s.beat()
	m.Step(t.Context())

	require.ErrorContains(t, fleet.Client{Credential: "wrong"}.Retire(t.Context(), serverURL), "401")
	invalid := w.spec("1")
	invalid.Settings = []byte("{}")
	err := client.Allocate(t.Context(), invalid)
	require.ErrorIs(t, err, control.ErrInvalid)
	require.ErrorContains(t, err, "unknown setting")
	playing := w.play(client, "1")
	require.ErrorIs(t, client.Allocate(t.Context(), w.spec("1")), control.ErrNoCapacity)
	require.NoError(t, client.Evict(t.Context(), serverURL, playing.spec.ID, playing.seated[0]))
	assert.Empty(t, playing.seated)
}
