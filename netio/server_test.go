package netio_test

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/netio"
)

// patience bounds waits that end in milliseconds unless something is broken.
const patience = 10 * time.Second

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) // importing gnet starts its worker pool
}

// handler is a [netio.Handler] made of optional functions.
type handler struct {
	receive func(arrived time.Duration, from netip.AddrPort, datagram []byte)
	tick    func(now time.Duration)
}

func (h handler) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	if h.receive != nil {
		h.receive(arrived, from, datagram)
	}
}

func (h handler) Tick(now time.Duration) {
	if h.tick != nil {
		h.tick(now)
	}
}

func echo(s *netio.Server) handler {
	return handler{receive: func(_ time.Duration, from netip.AddrPort, datagram []byte) {
		s.Send(from, append(s.Buffer(), datagram...))
	}}
}

func listen(t testing.TB, addr string, config netio.Config) *netio.Server {
	t.Helper()
	config.Logger = slog.New(slog.DiscardHandler)
	s, err := netio.Listen(addr, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// start runs s until the test ends or stop is called, which waits for Run.
func start(t testing.TB, s *netio.Server, h netio.Handler) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- s.Run(ctx, h)
		close(done)
	}()
	stop = func() {
		cancel()
		require.NoError(t, <-done)
	}
	t.Cleanup(stop)
	return stop
}

// peer is a client socket on loopback.
type peer struct {
	t    testing.TB
	conn *net.UDPConn
}

func dial(t testing.TB, server netip.AddrPort) peer {
	t.Helper()
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return peer{t, conn}
}

func (p peer) addr() netip.AddrPort { return netip.MustParseAddrPort(p.conn.LocalAddr().String()) }

func (p peer) send(text string) {
	p.t.Helper()
	_, err := p.conn.Write([]byte(text))
	require.NoError(p.t, err)
}

func (p peer) receive() string {
	p.t.Helper()
	require.NoError(p.t, p.conn.SetReadDeadline(time.Now().Add(patience)))
	buffer := make([]byte, 2*netio.MaxDatagram)
	n, err := p.conn.Read(buffer)
	require.NoError(p.t, err)
	return string(buffer[:n])
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, time.Millisecond)
}
