// Package edge relays game traffic, so that clients never learn a server's address.
//
// A [Relay] terminates UDP, WebTransport and WebSocket near the players. It
// admits the bearers of a [Ticket], recovers their lost packets while those are
// fresh, and carries each flow through an authenticated tunnel to the [Gate] of
// its server. It holds no game state and no session keys. Package hop is the
// client's end, and docs/edge.md has the details.
package edge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
)

const (
	defaultMaxFlows          = 1 << 14
	defaultMaxFlowsPerSource = 1 << 10
	flowsLimit               = 1 << 20

	resolvers      = 16
	resolveQueue   = 1024
	resolveTimeout = 2 * time.Second
)

var errNoSecret = errors.New("the edge secret is not set")

// Config sets up a [Relay]. UDP, Secret and Resolve are required.
type Config struct {
	// UDP is the address to bind, for clients, pings and tunnels alike.
	UDP    string
	Secret Secret
	// Resolve returns the address of a session's server on the preferred path
	// and, if it has one, on a second. No paths and no error mean that there is
	// no such session; an error means that nobody knows, and it is asked again.
	// It is called from several goroutines, and must return when ctx ends.
	Resolve func(ctx context.Context, handle string) (paths []netip.AddrPort, err error)
	// MaxFlows is 16,384 by default, and at most 1,048,576.
	MaxFlows int
	// MaxFlowsPerSource bounds the UDP flows of one IPv4 address or IPv6 /64: 1,024 by default.
	MaxFlowsPerSource int

	// WebTransport, if set, is another UDP address to bind, for browsers.
	WebTransport string
	// Certificates are for WebTransport, and default to [web.SelfSigned].
	Certificates web.Certificates
	Web          web.Config

	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

func (c Config) check() error {
	switch {
	case c.UDP == "":
		return errors.New("the edge has no UDP address")
	case c.Secret == Secret{}:
		return errNoSecret
	case c.Resolve == nil:
		return errors.New("the edge has no Resolve function")
	case c.MaxFlows < 0 || c.MaxFlows > flowsLimit:
		return fmt.Errorf("a limit of %d flows is not from 1 to %d", c.MaxFlows, flowsLimit)
	case c.MaxFlowsPerSource < 0 || c.Web.MaxConns < 0:
		return errors.New("the limit on a source's flows, or on web connections, is negative")
	}
	return nil
}

// Relay is an edge. Its methods are safe for concurrent use.
type Relay struct {
	config       Config
	hub          *web.Hub
	webTransport *web.Port
	lookups      chan string
	warnings     rate.Sometimes
	ran          atomic.Bool
	close        func() error

	mu     sync.Mutex // guards the router, and sending on the socket
	router *router
	socket *socket
}

// Listen binds the relay's ports. Port 0 picks a free one.
func Listen(config Config) (*Relay, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	socket, err := listenUDP(config.UDP)
	if err != nil {
		return nil, err
	}
	r := &Relay{
		config: config, socket: socket, hub: web.NewHub(config.Web),
		lookups: make(chan string, resolveQueue), warnings: rate.Sometimes{Interval: 10 * time.Second},
	}
	r.router, r.close = newRouter(config, r.send, r.lookUp), sync.OnceValue(r.release)
	if config.WebTransport == "" {
		return r, nil
	}
	if config.Certificates == nil {
		r.config.Certificates = web.SelfSigned()
	}
	if r.webTransport, err = r.hub.ListenWebTransport(config.WebTransport, r.config.Certificates); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Addr returns the address of the UDP port.
func (r *Relay) Addr() netip.AddrPort { return r.socket.addr() }

// WebTransport returns the address of that port, which serves any path, and the
// certificate hashes that browsers must be given, which change over time. Both
// are zero if there is no such port.
func (r *Relay) WebTransport() (addr netip.AddrPort, hashes [][]byte) {
	if r.webTransport == nil {
		return addr, nil
	}
	return r.webTransport.Addr(), r.config.Certificates.Hashes()
}

// ServeWebSocket is an HTTP/1.1 handler that takes clients over WebSocket.
func (r *Relay) ServeWebSocket(w http.ResponseWriter, request *http.Request) {
	r.hub.ServeWebSocket(w, request)
}

// Stats returns the counts so far.
func (r *Relay) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.router.snapshot()
	stats.SendErrors, stats.Web = r.socket.sendErrors, r.hub.Stats()
	return stats
}

// Run relays until ctx ends or the relay is closed, then closes it and returns
// nil. A relay runs once.
func (r *Relay) Run(ctx context.Context) error {
	if r.ran.Swap(true) {
		return errors.New("the relay has run already")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.socket.serve(r.receive) })
	for range resolvers {
		group.Go(func() error { r.resolveAll(ctx); return nil })
	}
	r.tend(ctx)
	closeErr := r.Close()
	if err := group.Wait(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return closeErr
}

// Close releases the ports and ends the web connections. Further calls do nothing.
func (r *Relay) Close() error { return r.close() }

func (r *Relay) release() error {
	err := r.socket.conn.Close()
	r.hub.Close()
	if r.webTransport != nil {
		err = errors.Join(err, r.webTransport.Close())
	}
	return err
}

// step lets one goroutine at a time work on the router, and sends what that produced.
func (r *Relay) step(work func(now time.Duration)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work(netio.Now())
	r.socket.flush()
}

func (r *Relay) receive(batch []datagram) {
	r.step(func(now time.Duration) {
		for i := range batch {
			r.router.receive(now, batch[i].peer, batch[i].data())
		}
	})
}

func (r *Relay) send(to netip.AddrPort, datagram []byte) {
	if web.Owns(to) {
		r.hub.Send(to, datagram)
	} else {
		r.socket.send(to, datagram)
	}
}

// tend runs the timers and takes in what web clients send.
func (r *Relay) tend(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			r.step(func(now time.Duration) { timer.Reset(r.router.update(now)) })
		case <-r.hub.Arrivals():
			r.step(func(time.Duration) { r.hub.Drain(r.router.receive) })
		}
	}
}

func (r *Relay) lookUp(handle string) bool {
	select {
	case r.lookups <- handle:
		return true
	default:
		return false
	}
}

func (r *Relay) resolveAll(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case handle := <-r.lookups:
			r.resolve(ctx, handle)
		}
	}
}

func (r *Relay) resolve(ctx context.Context, handle string) {
	limited, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	paths, err := r.config.Resolve(limited, handle)
	if err != nil && ctx.Err() == nil {
		r.warnings.Do(func() { r.config.Logger.Warn("cannot resolve a session", "handle", handle, "error", err) })
	}
	r.step(func(now time.Duration) { r.router.resolved(now, handle, paths, err) })
}
