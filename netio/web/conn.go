package web

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/netio"
)

const (
	// Connections a second, from all sources.
	acceptRate, acceptBurst = 1000, 2000
	// Messages a second from one connection: twice what the game's transport lets through.
	floodRate, floodBurst = 480, 2400
)

var (
	errClosing   = errors.New("the server is shutting down")
	errFull      = errors.New("the server has too many connections")
	errStrangers = errors.New("too many connections from this address have not finished a handshake")
	errTooFast   = errors.New("the server is getting new connections too fast")
)

// conn is one client's place in a hub.
type conn struct {
	hub  *Hub
	addr netip.AddrPort
	// ctx ends with the connection; whoever holds the socket closes it then.
	ctx   context.Context
	close context.CancelFunc

	inbox    *ring
	outbox   outbox
	messages *rate.Limiter
	listed   atomic.Bool  // in the hub's ready list
	sealedAt atomic.Int64 // when it was last sent a sealed packet; zero for a stranger
	carried  atomic.Bool
}

// admit finds a place for a connection from a remote host and port, and counts it in open while it lasts.
func (h *Hub) admit(remote string, open *atomic.Int64) (*conn, error) {
	source := sourceOf(remote)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.refusal(source); err != nil {
		h.counters.refused.Add(1)
		return nil, err
	}
	c := &conn{
		hub: h, addr: h.nextAddr(), messages: rate.NewLimiter(floodRate, floodBurst),
		inbox: newRing(inboxSlots), outbox: newOutbox(outboxSlots + h.config.Burst),
	}
	c.ctx, c.close = context.WithCancel(h.ctx)
	h.conns[c.addr] = c
	h.strangers[source]++
	open.Add(1)
	h.unclosed.Go(func() {
		defer open.Add(-1)
		c.supervise(source)
	})
	return c, nil
}

func (h *Hub) refusal(source netip.Prefix) error {
	switch {
	case h.closing:
		return errClosing
	case len(h.conns) >= h.config.MaxConns:
		return errFull
	case h.strangers[source] >= h.config.MaxStrangers:
		return errStrangers
	case !h.accepts.Allow():
		return errTooFast
	}
	return nil
}

// sourceOf returns the addresses that one customer of a network may hold.
func sourceOf(remote string) netip.Prefix {
	addr, _ := netip.ParseAddrPort(remote)
	ip := addr.Addr().Unmap()
	source, _ := ip.Prefix(min(ip.BitLen(), 64))
	return source
}

// supervise closes the connection once its game has lapsed, and frees its place.
func (c *conn) supervise(source netip.Prefix) {
	h, opened := c.hub, netio.Now()
	forgive := sync.OnceFunc(func() { h.forgive(source) })
	checks := time.NewTicker(max(h.config.Timeout/10, 1))
	defer checks.Stop()
	for c.ctx.Err() == nil {
		select {
		case <-checks.C:
		case <-c.ctx.Done():
		}
		sealedAt := time.Duration(c.sealedAt.Load())
		if sealedAt != 0 {
			forgive()
		}
		if netio.Now()-max(opened, sealedAt) > h.config.Timeout {
			c.expel(&h.counters.timedOut)
		}
	}
	// A stranger counts for the whole timeout, or hanging up would let one source take every accept.
	time.AfterFunc(opened+h.config.Timeout-netio.Now(), forgive)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.conns, c.addr)
}

func (h *Hub) forgive(source netip.Prefix) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.strangers[source]--; h.strangers[source] == 0 {
		delete(h.strangers, source)
	}
}

// expel closes an open connection and counts the cause.
func (c *conn) expel(cause *atomic.Uint64) {
	if c.ctx.Err() == nil {
		cause.Add(1)
		c.close()
	}
}

// withinRate counts a message, and expels a connection that floods.
func (c *conn) withinRate() bool {
	allowed := c.messages.Allow()
	if !allowed {
		c.expel(&c.hub.counters.flooded)
	}
	return allowed
}

// carry moves packets both ways until the connection ends.
func (c *conn) carry(over carrier) {
	var writer sync.WaitGroup
	defer writer.Wait()
	defer c.close()
	writer.Go(func() {
		defer c.close()
		c.outbox.pump(c.ctx, over)
	})
	for {
		packet, err := over.read()
		if errors.Is(err, errNotPacket) || len(packet) > netio.MaxDatagram {
			c.expel(&c.hub.counters.malformed)
			return
		}
		if err != nil || !c.withinRate() {
			return
		}
		c.arrive(packet)
	}
}

func (c *conn) arrive(packet []byte) {
	h := c.hub
	if c.inbox.push(netio.Now(), packet) {
		h.counters.droppedUnread.Add(1)
	}
	if !c.listed.Swap(true) {
		select {
		case h.ready <- c:
		default: // full of closed connections that nobody has drained; the next packet tries again
			c.listed.Store(false)
		}
		notify(h.arrivals)
	}
}
