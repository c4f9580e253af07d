package edge

import (
	"bytes"
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/edge/hop"
)

func outage() ([]netip.AddrPort, error)    { return nil, errors.New("the registry is down") }
func noSession() ([]netip.AddrPort, error) { return nil, nil }

func TestARunningRouteIsResolvedOnce(t *testing.T) {
	w := connected(1)
	w.run(5 * time.Second)
	assert.EqualValues(t, 1, w.relay.stats.Resolves)
}

func TestAFlowOutlivesTheResolversKnowledge(t *testing.T) {
	for _, answer := range []func() ([]netip.AddrPort, error){outage, noSession} {
		w := connected(1)
		w.resolve, w.idle = answer, true
		w.run(30 * time.Second)
		assert.Greater(t, w.relay.stats.Resolves, uint64(20))
		assert.True(t, w.carriesAll())
		assert.NoError(t, w.client.Err())
	}
}

func TestAFlowFollowsItsSessionToAnotherServer(t *testing.T) {
	w := connected(1)
	w.startServer(elsewhere)
	w.resolve = func() ([]netip.AddrPort, error) { return []netip.AddrPort{elsewhere}, nil }
	w.run(1200 * time.Millisecond)
	assert.True(t, w.carriesAll())
	assert.Len(t, w.relay.trunks, 1)
	assert.Len(t, w.relay.paths, 1)
}

func TestAnEdgeWithNoServerIsStillHeard(t *testing.T) {
	w := newWorld(1)
	listen := func() {
		for range 500 {
			w.run(10 * time.Millisecond)
			require.Less(t, w.client.Silence(w.now), 200*time.Millisecond)
		}
	}
	working := w.resolve
	w.resolve = outage
	listen()
	w.resolve = working
	listen()
	assert.True(t, w.carriesAll())
	w.startServer()
	listen()
}

func TestAnUnknownSessionIsRefusedUntilItExists(t *testing.T) {
	w := newWorld(1)
	working := w.resolve
	w.resolve = noSession
	w.run(time.Second)
	assert.ErrorIs(t, w.client.Err(), hop.ErrNoSession)
	assert.Empty(t, w.relay.flows)

	w.resolve, w.client = working, hop.NewClient(goodTicket())
	w.run(time.Second)
	assert.True(t, w.carriesAll())
}

func TestEverythingIsForgottenOnceTheClientIsGone(t *testing.T) {
	w := connected(1)
	w.nextFrame += time.Hour
	w.run(40 * time.Second)
	for _, table := range []any{w.relay.flows, w.relay.flowsByID, w.relay.flowsFrom, w.relay.routes, w.relay.trunks, w.relay.paths, w.gate.inlets, w.gate.chosen} {
		assert.Empty(t, table)
	}
}

func TestNoDatagramToAClientHoldsAServersAddress(t *testing.T) {
	w := connected(1)
	sent := bytes.Join(w.firstHop.sentDown, nil)
	require.NotEmpty(t, w.down.delays)
	for _, server := range w.serverAt {
		assert.NotContains(t, string(sent), string(server.Addr().AsSlice()))
		assert.NotContains(t, string(sent), server.Addr().String())
	}
}
