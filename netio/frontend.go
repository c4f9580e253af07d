package netio

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/panjf2000/gnet/v2"
)

// frontEnd is the gnet event loop that owns the socket and fills the in ring.
type frontEnd struct {
	gnet.BuiltinEventEngine
	in       *ring
	counters *counters

	engine gnet.Engine
	fd     handle // a duplicate of the socket, for what gnet does not do
	booted chan error

	// While held, the event loop waits on resume, and the server's own loop
	// is the in ring's producer.
	held   atomic.Bool
	resume chan struct{}

	exited  chan struct{}
	exitErr error
}

// startFrontEnd binds addr and returns the address that it got.
func startFrontEnd(addr string, in *ring, c *counters, logger *slog.Logger) (*frontEnd, netip.AddrPort, error) {
	reservation, bound, err := reservePort(addr)
	if err != nil {
		return nil, bound, err
	}
	defer reservation.Close() //nolint:errcheck // It carried nothing.

	f := &frontEnd{
		in: in, counters: c,
		booted: make(chan error, 1), resume: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	go func() {
		defer close(f.exited)
		f.exitErr = gnet.Run(f, gnetAddress(bound), gnet.WithLogger(gnetLogger{logger}), gnet.WithReadBufferCap(slotBytes))
		f.in, f.counters = nil, nil // gnet keeps its handlers for ever
	}()
	select {
	case err = <-f.booted:
	case <-f.exited:
		err = f.failure()
	}
	if err != nil {
		return nil, bound, fmt.Errorf("listen udp %s: %w", bound, err)
	}
	return f, bound, nil
}

// reservePort binds addr plainly, which fails on a port in use where gnet
// would share it in silence. It then lets gnet bind beside it.
func reservePort(addr string) (*net.UDPConn, netip.AddrPort, error) {
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, netip.AddrPort{}, fmt.Errorf("listen udp %q: %w", addr, err)
	}
	network := "udp"
	if local.IP.To4() != nil {
		network = "udp4"
	}
	conn, err := net.ListenUDP(network, local)
	if err != nil {
		return nil, netip.AddrPort{}, err
	}
	bound := peerAddress(conn.LocalAddr())
	if err := sharePort(conn); err != nil {
		return nil, bound, errors.Join(err, conn.Close())
	}
	return conn, bound, nil
}

func gnetAddress(addr netip.AddrPort) string {
	switch {
	case addr.Addr().Is4():
		return "udp4://" + addr.String()
	case addr.Addr().IsUnspecified():
		return fmt.Sprintf("udp://:%d", addr.Port()) // gnet takes [::] for IPv6 alone
	default:
		return "udp6://" + addr.String()
	}
}

// OnBoot implements [gnet.EventHandler].
func (f *frontEnd) OnBoot(engine gnet.Engine) gnet.Action {
	fd, err := engine.Dup()
	f.engine, f.fd = engine, handle(fd) //nolint:unconvert // It is another type on Windows.
	f.booted <- err
	if err != nil {
		return gnet.Shutdown
	}
	return gnet.None
}

// OnTraffic implements [gnet.EventHandler].
func (f *frontEnd) OnTraffic(conn gnet.Conn) gnet.Action {
	if datagram, _ := conn.Next(-1); f.in.free() > 0 {
		f.in.push(Now(), peerAddress(conn.RemoteAddr()), datagram)
	} else {
		f.counters.droppedRingFull.Add(1)
	}
	if batched {
		f.held.Store(true)
		<-f.resume
	}
	return gnet.None
}

// release lets the held event loop watch the socket again.
func (f *frontEnd) release() {
	f.held.Store(false)
	f.resume <- struct{}{}
}

// failure returns an error if the event loop has ended.
func (f *frontEnd) failure() error {
	select {
	case <-f.exited:
		return errors.Join(errors.New("the socket's event loop has stopped"), f.exitErr)
	default:
		return nil
	}
}

func (f *frontEnd) stop() error {
	close(f.resume)
	// Engine.Stop polls twice a second, so it only gives the signal.
	expired, cancel := context.WithCancel(context.Background())
	cancel()
	_ = f.engine.Stop(expired)
	<-f.exited
	return errors.Join(f.exitErr, closeHandle(f.fd))
}
