package fleet_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"net"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
)

// echo is a follower that refuses its first frame, with the frame's own bytes.
type echo struct{ fleet.Successor }

func (echo) Restore(context.Context, fleet.Claim) error { return nil }

func (echo) Follow(ctx context.Context, s *fleet.Stream) {
	s.Answer(ctx, nil)
	if frame, err := s.Receive(ctx); err == nil {
		s.Answer(ctx, &control.Error{Kind: control.ErrInvalid, Cause: s.Spec.ID + string(frame.Image)})
	}
}

// tap keeps what a listener sends. WebSocket masks what it receives, which would hide plain text from a search.
type tap struct {
	net.Listener
	mu   sync.Mutex
	sent []byte
}

type tapped struct {
	net.Conn
	tap *tap
}

func (t *tap) Accept() (net.Conn, error) {
	conn, err := t.Listener.Accept()
	return tapped{conn, t}, err
}

func (c tapped) Write(b []byte) (int, error) {
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.tap.sent = append(c.tap.sent, b...)
	return c.Conn.Write(b)
}

func TestAStreamOpensOnlyUnderItsSecret(t *testing.T) {
	secret, keys := control.NewSecret(), []byte(rand.Text())
	follower := httptest.NewUnstartedServer(fleet.NewAgent(fleet.AgentConfig{}).SuccessorHandler(echo{}, secret))
	wire := &tap{Listener: follower.Listener}
	follower.Listener = wire
	follower.Start()
	defer follower.Close()
	claim := fleet.Claim{Spec: control.Spec{Session: control.Session{ID: "match"}}}

	stream, err := fleet.Client{Streams: secret}.Follow(t.Context(), follower.URL, claim)
	require.NoError(t, err)
	require.ErrorContains(t, stream.Send(fleet.Frame{Image: keys}), "match"+string(keys))
	stream.Close()

	_, err = fleet.Client{Streams: control.NewSecret()}.Follow(t.Context(), follower.URL, claim)
	require.ErrorContains(t, err, "different secrets")
	wire.mu.Lock()
	defer wire.mu.Unlock()
	assert.False(t, bytes.Contains(wire.sent, keys))
}
