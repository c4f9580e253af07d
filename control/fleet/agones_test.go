package fleet_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/fleet"
)

// sidecar mocks Agones' REST API. It fails its first calls, as one that is still starting.
type sidecar struct {
	mu       sync.Mutex
	failures int
	calls    []string
}

func (s *sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	switch s.failures--; {
	case s.failures >= 0:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	case r.Method == http.MethodGet && r.URL.Path == "/gameserver":
		_, _ = io.WriteString(w, `{"object_meta":{"name":"arena-x"},"status":{"state":"Scheduled","address":"192.0.2.7"}}`)
	case r.Method == http.MethodPost && string(body) == "{}":
		s.calls = append(s.calls, r.URL.Path)
		_, _ = io.WriteString(w, "{}")
	default:
		http.NotFound(w, r)
	}
}

func (s *sidecar) connect(t *testing.T) *fleet.Agones {
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	address, err := url.Parse(listener.URL)
	require.NoError(t, err)
	t.Setenv("AGONES_SDK_HTTP_PORT", address.Port())
	return fleet.NewAgones()
}

func TestAServerLivesForOneMatchUnderAgones(t *testing.T) {
	w, mock := newWorld(t), &sidecar{failures: 1}
	agones := mock.connect(t)
	node, err := agones.Node(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "192.0.2.7", node)
	require.NoError(t, agones.Ready(t.Context()))
	s := w.boot(node, func(c *fleet.AgentConfig) {
		c.OnBusy, c.OnBeat = agones.Allocate, func(ctx context.Context) { _ = agones.Health(ctx) }
	})
	w.registry.down = true
	w.pass(time.Second)
	w.registry.down = false
	w.play(s, "1").ended = true
	w.pass(time.Second)
	select {
	case <-s.agent.Retired():
		require.NoError(t, agones.Shutdown(t.Context()))
	default:
	}
	assert.Equal(t, []string{"/ready", "/health", "/allocate", "/health", "/shutdown"}, mock.calls)
}

func TestNobodyJoinsASessionThatAgonesWasNotToldOf(t *testing.T) {
	w, agones := newWorld(t), (&sidecar{failures: 1}).connect(t)
	s, spec := w.boot("a", func(c *fleet.AgentConfig) { c.OnBusy = agones.Allocate }), w.spec("1")
	require.ErrorContains(t, s.Allocate(t.Context(), spec), "/allocate answered 503")
	w.pass(time.Second)
	assert.False(t, w.routed(w.matches[spec.ID]))
	assert.True(t, w.matches[spec.ID].ended)
}

func TestTheAutoscalerAsksForWhatIsWanted(t *testing.T) {
	w := newWorld(t)
	w.pool.Warm = 9
	webhook := w.manage(nil).Autoscaler(4)
	post := func(body string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		webhook.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/autoscale", strings.NewReader(body)))
		return reply
	}
	ask := func(replicas, allocated int) string {
		return post(fmt.Sprintf(`{"request":{"uid":"u","name":"arena","status":{"replicas":%d,"allocatedReplicas":%d}},"response":null}`, replicas, allocated)).Body.String()
	}
	const unchanged = `"response":{"uid":"u","scale":false,"replicas":50}`
	assert.Contains(t, ask(50, 0), unchanged, "before its first step")
	w.pass(3 * time.Second)
	assert.Contains(t, ask(50, 0), `"response":{"uid":"u","scale":true,"replicas":3}`)
	assert.Contains(t, ask(50, 7), `"scale":true,"replicas":7}`)
	w.registry.down = true
	w.pass(time.Second)
	assert.Contains(t, ask(50, 0), unchanged, "during an outage")
	for _, body := range []string{"", "{}", "[", strings.Repeat(" ", 2<<20)} {
		assert.Equal(t, http.StatusBadRequest, post(body).Code)
	}
}
