// Package web carries sealed packets over WebTransport and WebSocket, and makes
// those connections look like UDP peers.
//
// A [Hub] gives each connection an address and two short queues that drop their
// oldest packet. Its owner drains the arrivals at each tick, or as soon as it is
// told of them, and sends without waiting for the network. The hub knows nothing
// of sessions: a connection lives for as long as it is sent sealed packets.
package web

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/netio"
)

// linger is how long [Hub.Close] gives goodbyes to reach their clients.
const linger = 250 * time.Millisecond

// Config tunes a [Hub]. A zero field takes its default.
type Config struct {
	// MaxConns bounds the connections of both kinds together: 16,384 by default.
	MaxConns int
	// MaxStrangers bounds the connections that one IPv4 address, or IPv6 /64, may
	// open within Timeout and not finish a game handshake on: 256 by default.
	MaxStrangers int
	// Timeout closes a connection that has been sent no sealed packet for that
	// long, since its handshake never finished or its game is over: 10 s by default.
	Timeout time.Duration
	// Burst is how many packets, beyond 8, may wait for one client. An owner that
	// sends many at once needs that much room, or even a fast client loses some.
	Burst int
	// Origins lists the pages that may connect besides the host's own, such as "https://example.com".
	Origins []string
}

// Hub is the server's end of every web connection. Its methods are safe for
// concurrent use, except that one goroutine at a time may drain it.
type Hub struct {
	config   Config
	counters counters

	ready    chan *conn // those with packets waiting, each at most once
	arrivals chan struct{}
	scratch  packet

	ctx      context.Context // ends every connection
	cancel   context.CancelFunc
	accepts  *rate.Limiter
	serial   atomic.Uint64
	unclosed sync.WaitGroup

	mu        sync.RWMutex
	conns     map[netip.AddrPort]*conn
	strangers map[netip.Prefix]int
	closing   bool
}

// NewHub returns a hub with no connections. It starts no goroutine and no timer
// until one comes. It panics if a number in config is negative.
func NewHub(config Config) *Hub {
	if config.MaxConns < 0 || config.MaxStrangers < 0 || config.Burst < 0 || config.Timeout < 0 {
		panic(fmt.Sprintf("web: Config has a negative number: %+v", config))
	}
	config.MaxConns = cmp.Or(config.MaxConns, 1<<14)
	config.MaxStrangers = cmp.Or(config.MaxStrangers, 256)
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	h := &Hub{
		config: config, ready: make(chan *conn, config.MaxConns), arrivals: make(chan struct{}, 1),
		accepts: rate.NewLimiter(acceptRate, acceptBurst),
		conns:   map[netip.AddrPort]*conn{}, strangers: map[netip.Prefix]int{},
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	return h
}

// Owns reports whether an address is of the kind that hubs give to connections:
// a multicast one with port 0, which no datagram can come from.
func Owns(addr netip.AddrPort) bool { return addr.Port() == 0 && addr.Addr().IsMulticast() }

// nextAddr never repeats, so a late packet cannot reach a newer connection.
func (h *Hub) nextAddr() netip.AddrPort {
	ip := [16]byte{0xff}
	binary.BigEndian.PutUint64(ip[8:], h.serial.Add(1))
	return netip.AddrPortFrom(netip.AddrFrom16(ip), 0)
}

// Arrivals returns a channel that gets a value when there is something to drain.
func (h *Hub) Arrivals() <-chan struct{} { return h.arrivals }

// Drain passes on the packets that are waiting, with their times of arrival on
// the clock of [netio.Now]. Each connection's are in order. Receive may modify
// a packet but not keep it, and may send.
func (h *Hub) Drain(receive func(arrived time.Duration, from netip.AddrPort, packet []byte)) {
	for range len(h.ready) {
		c := <-h.ready
		c.listed.Store(false)
		for range inboxSlots {
			if !c.inbox.pop(&h.scratch) {
				break
			}
			h.counters.packetsIn.Add(1)
			h.counters.bytesIn.Add(uint64(h.scratch.size))
			receive(h.scratch.at, c.addr, h.scratch.data())
		}
	}
}

// Send queues a copy of a packet for a connection. It does not allocate or wait
// for the network: if the client is slow, an older packet is dropped.
func (h *Hub) Send(to netip.AddrPort, packet []byte) {
	h.mu.RLock()
	c := h.conns[to]
	h.mu.RUnlock()
	if c == nil || len(packet) > netio.MaxDatagram {
		h.counters.undeliverable.Add(1)
		return
	}
	if isSealed(packet) {
		c.sealedAt.Store(int64(netio.Now()))
	}
	h.counters.packetsOut.Add(1)
	h.counters.bytesOut.Add(uint64(len(packet)))
	if c.outbox.send(packet) {
		h.counters.droppedStale.Add(1)
	}
}

// isSealed tells a packet of an established connection from a handshake message.
func isSealed(packet []byte) bool { return len(packet) > 0 && packet[0]&0x80 != 0 }

// Close refuses new connections, gives what has been sent a quarter of a second
// to arrive, and ends those that are still open.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closing = true
	h.mu.Unlock()
	defer h.cancel()
	defer time.AfterFunc(linger, h.cancel).Stop()
	h.unclosed.Wait()
}

// notify leaves a value in a channel that has room for one.
func notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
