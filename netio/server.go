// Package netio connects a fixed-rate game loop to a UDP socket.
//
// Waking up costs a server more than encoding does, so a [Server] wakes once a
// tick. It passes the datagrams that have arrived to its [Handler], runs the
// tick, and sends what the tick produced. Datagrams wait in two bounded rings.
//
// A gnet event loop owns the socket and fills the in ring. On Linux, the first
// datagram holds that loop for as long as traffic lasts, while the server moves
// whole batches with recvmmsg and sendmmsg, without allocating. Other systems,
// and builds with the purego tag, take the plain path: gnet reads every
// datagram, and each send is a system call.
//
// All times are durations since the Unix epoch, on the clock of [Now].
package netio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"
)

// MaxDatagram is the size of the largest datagram, in bytes. Larger ones are
// dropped and counted, in both directions.
const MaxDatagram = 1150

const (
	defaultTickRate   = 60
	maxTickRate       = 1000
	defaultMaxCatchUp = 5
	socketBufferBytes = 4 << 20
)

// Handler is the game's side of a [Server]. Both methods are called on the
// goroutine that called [Server.Run], and may send.
type Handler interface {
	// Receive takes one datagram, which it may modify but not keep. Arrival
	// times never decrease; on Linux they come from the kernel, so they leave
	// out the wait for the tick. An IPv4 sender is never in IPv6 form.
	Receive(arrived time.Duration, from netip.AddrPort, datagram []byte)
	// Tick runs one tick. No datagram received so far arrived after now.
	Tick(now time.Duration)
}

// Config tunes a [Server]. The zero value gives the defaults.
type Config struct {
	// TickRate is ticks a second, at most 1,000. The default is 60.
	TickRate int
	// MaxCatchUp is how many missed ticks are made up after a stall; older
	// ones are skipped. The default is 5.
	MaxCatchUp int
	// ReceiveBuffer is the size to ask of the kernel, in bytes. The default is 4 MiB.
	ReceiveBuffer int
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.TickRate < 0 || c.TickRate > maxTickRate:
		return c, fmt.Errorf("tick rate %d is not from 1 to %d", c.TickRate, maxTickRate)
	case c.MaxCatchUp < 0:
		return c, fmt.Errorf("catch-up of %d ticks is negative", c.MaxCatchUp)
	case c.ReceiveBuffer < 0 || c.ReceiveBuffer >= 1<<30:
		return c, fmt.Errorf("receive buffer of %d bytes is negative, or 1 GiB or more", c.ReceiveBuffer)
	}
	return Config{
		TickRate:      cmp.Or(c.TickRate, defaultTickRate),
		MaxCatchUp:    cmp.Or(c.MaxCatchUp, defaultMaxCatchUp),
		ReceiveBuffer: cmp.Or(c.ReceiveBuffer, socketBufferBytes),
		Logger:        cmp.Or(c.Logger, slog.Default()),
	}, nil
}

// Server is a bound UDP socket and the loop that serves it.
//
// Buffer and Send belong to the [Handler] while Run runs, and to one goroutine
// at a time otherwise. The other methods are safe for concurrent use.
type Server struct {
	config   Config
	addr     netip.AddrPort
	front    *frontEnd
	socket   *socket
	in, out  *ring
	counters counters

	running sync.Mutex // held by Run
	closing chan struct{}
	close   func() error
}

// Listen binds addr. A port in use is an error, and port 0 picks a free one.
// The hosts "" and "[::]" mean every address; "0.0.0.0" means every IPv4 one.
// Replies then leave from the address that the routing table picks, so a host
// with several addresses on one network should name the one that clients use.
func Listen(addr string, config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, in: newRing(inSlots), out: newRing(batchSize), closing: make(chan struct{})}
	if s.front, s.addr, err = startFrontEnd(addr, s.in, &s.counters, config.Logger); err != nil {
		return nil, err
	}
	s.close = sync.OnceValue(s.shutDown)
	if s.socket, err = newSocket(s.front.fd, s.addr, config.ReceiveBuffer, &s.counters); err != nil {
		return nil, errors.Join(fmt.Errorf("listen udp %s: %w", s.addr, err), s.front.stop())
	}
	if s.socket.receiveBuffer < config.ReceiveBuffer {
		config.Logger.Warn("the UDP receive buffer is small, so the server must wake more often; on Linux, raise net.core.rmem_max",
			"granted", s.socket.receiveBuffer, "wanted", config.ReceiveBuffer)
	}
	return s, nil
}

// Addr returns the address that the socket is bound to.
func (s *Server) Addr() netip.AddrPort { return s.addr }

// Run ticks h and feeds it datagrams. It returns nil within a tick, and at most
// 50 ms, of the end of ctx, and leaves the socket open for goodbyes. If the
// server is closed, it returns [net.ErrClosed].
func (s *Server) Run(ctx context.Context, h Handler) error {
	if !s.running.TryLock() {
		return cmp.Or(s.failure(), errors.New("server is already running"))
	}
	defer s.running.Unlock()
	return newLoop(s, h).run(ctx)
}

// Buffer returns the out ring's next slot: an empty slice with room for
// [MaxDatagram] bytes, which is the caller's until the next Send.
func (s *Server) Buffer() []byte {
	if s.out.free() == 0 {
		s.flush()
	}
	return s.out.vacant(0).room()[:0]
}

// Send queues a datagram, without a copy if it was built in [Server.Buffer].
// It leaves at the end of the tick, or of the batch of Receive calls. A failure
// is counted in [Stats] and affects no other datagram.
func (s *Server) Send(to netip.AddrPort, datagram []byte) {
	if len(datagram) > MaxDatagram || !to.IsValid() {
		s.counters.sendErrors.Add(1)
		return
	}
	s.Buffer()
	s.out.push(0, to, datagram)
}

func (s *Server) flush() {
	queued := s.out.waiting()
	if queued == 0 {
		return
	}
	datagrams, bytes := s.socket.send(s.out)
	s.out.release(queued)
	s.counters.datagramsOut.Add(int64(datagrams))
	s.counters.bytesOut.Add(int64(bytes))
	s.counters.sendErrors.Add(int64(queued - datagrams))
}

// Close sends what is still queued and releases the socket. It stops Run and
// waits for it, so a [Handler] must not call it. Further calls do nothing.
func (s *Server) Close() error { return s.close() }

func (s *Server) shutDown() error {
	close(s.closing)
	s.running.Lock()
	defer s.running.Unlock()
	s.flush()
	s.socket.fd = closedHandle // a late Send must not reach whoever gets the number next
	return s.front.stop()
}

// failure returns why the server can no longer run, or nil.
func (s *Server) failure() error {
	select {
	case <-s.closing:
		return net.ErrClosed
	default:
		return s.front.failure()
	}
}
