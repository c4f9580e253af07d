package netio_test

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio"
)

func TestTicksRunWithoutTrafficAndNeverEarly(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{TickRate: 200})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	began, ticks := netio.Now(), 0
	require.NoError(t, s.Run(ctx, handler{tick: func(now time.Duration) {
		assert.GreaterOrEqual(t, now-began, time.Duration(ticks)*5*time.Millisecond)
		if ticks++; ticks == 10 {
			cancel()
		}
	}}))
	assert.EqualValues(t, 10, s.Stats().Ticks)
}

func TestStallSkipsTicks(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{TickRate: 1000, MaxCatchUp: 2})
	start(t, s, handler{tick: func(time.Duration) {
		if s.Stats().Ticks == 0 {
			time.Sleep(50 * time.Millisecond)
		}
	}})
	eventually(t, func() bool { return s.Stats().Ticks > 1 })
	assert.GreaterOrEqual(t, s.Stats().TicksSkipped, uint64(47))
}

func TestEndlessFloodCannotStarveTicks(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{TickRate: 200})
	client := dial(t, s.Addr())
	for range 200 {
		client.send("junk")
	}
	// Each datagram brings another, so the socket is never empty.
	start(t, s, handler{receive: func(time.Duration, netip.AddrPort, []byte) { client.send("junk") }})
	eventually(t, func() bool { return s.Stats().DatagramsIn > 1000 })
	ticks := s.Stats().Ticks
	eventually(t, func() bool { return s.Stats().Ticks > ticks+10 })
}

func TestCloseSendsGoodbyes(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client := dial(t, s.Addr())
	start(t, s, handler{})()
	s.Send(client.addr(), []byte("goodbye"))
	require.NoError(t, s.Close())
	assert.Equal(t, "goodbye", client.receive())
}

func TestCloseStopsRun(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{})
	done := make(chan error)
	go func() { done <- s.Run(t.Context(), handler{}) }()
	dial(t, s.Addr()).send("hello")
	eventually(t, func() bool { return s.Stats().DatagramsIn == 1 })

	require.ErrorContains(t, s.Run(t.Context(), handler{}), "already running")
	require.NoError(t, s.Close())
	require.ErrorIs(t, <-done, net.ErrClosed)
	require.ErrorIs(t, s.Run(t.Context(), handler{}), net.ErrClosed)
}
