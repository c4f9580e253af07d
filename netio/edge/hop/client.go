// Package hop is a client's end of the first hop, the one to an edge relay.
//
// It does no I/O, starts no goroutine and reads no clock. The caller hands in
// the time and a function that writes a datagram, which must not keep it.
package hop

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"time"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

// MaxDatagram is the size of the largest datagram on the first hop, in bytes.
const MaxDatagram = lane.MaxDatagram

const (
	helloInterval = 100 * time.Millisecond
	keepAlive     = time.Second
)

// The values of [Client.Err].
var (
	ErrBadTicket = errors.New("the edge refused the routing ticket")
	ErrExpired   = errors.New("the routing ticket has expired")
	ErrNoSession = errors.New("the edge knows no such session")
)

// Client is a flow through one edge. It is not safe for concurrent use.
type Client struct {
	hello    []byte
	accepted bool
	err      error

	started     bool
	heard, sent time.Duration
	nextHello   time.Duration

	held   []byte // the latest packet, until the edge is ready for it
	heldAt time.Duration
	lane   lane.Lane
}

// NewClient returns a client that presents a routing ticket from its first
// [Client.Send] or [Client.Update] on. Each edge needs its own.
func NewClient(ticket []byte) *Client {
	c := &Client{hello: append(make([]byte, lane.HeaderSize+lane.CookieSize), ticket...)}
	if len(ticket) > lane.MaxTicket {
		c.err = ErrBadTicket
	}
	c.reset()
	return c
}

// reset starts a new flow, under a tag that what is still in flight does not have.
func (c *Client) reset() {
	var tag [4]byte
	_, _ = rand.Read(tag[:]) // it never fails
	c.lane = lane.Lane{Tag: binary.LittleEndian.Uint32(tag[:])}
	c.accepted, c.nextHello = false, 0
	lane.Append(c.hello[:0], lane.Hello, c.lane.Tag)
}

// Send wraps one sealed game packet, of 1 to 1,126 bytes; any other is dropped.
// Until the edge has accepted the ticket, only the latest packet is kept for it.
func (c *Client) Send(now time.Duration, packet []byte, write func(datagram []byte)) {
	switch {
	case c.err != nil:
	case c.accepted:
		c.sent = now
		c.lane.Send(now, packet, write)
	default:
		c.held, c.heldAt = append(c.held[:0], packet...), now
		c.Update(now, write)
	}
}

// Receive takes a datagram from the edge, and returns the part of it that is a
// game packet, if it has a new one.
func (c *Client) Receive(now time.Duration, datagram []byte, write func([]byte)) (packet []byte, ok bool) {
	kind, tag, body, ok := lane.Split(datagram)
	if !ok || tag != c.lane.Tag || c.err != nil {
		return nil, false
	}
	switch kind {
	case lane.Challenge:
		if !c.accepted && len(body) == lane.CookieSize {
			c.answer(now, body, write)
		}
	case lane.Refusal:
		if !c.accepted && len(body) == 1 {
			c.err = refusal(body[0])
		}
	case lane.Unknown: // the edge restarted, or this client's address changed
		if c.accepted {
			c.reset()
			c.Update(now, write)
		}
	case lane.Waiting:
	case lane.Ready, lane.Data, lane.Resent, lane.Ask:
		c.accept(now, write)
		packet, _ = c.lane.Receive(now, kind, body, write)
	default:
		return nil, false
	}
	c.heard = max(c.heard, now)
	return packet, packet != nil
}

// answer says hello again at once, unless the cookie is the one that it has tried.
func (c *Client) answer(now time.Duration, cookie []byte, write func([]byte)) {
	if mine := (*[lane.CookieSize]byte)(c.hello[lane.HeaderSize:]); *mine != [lane.CookieSize]byte(cookie) {
		copy(mine[:], cookie)
		c.nextHello = 0
		c.Update(now, write)
	}
}

func (c *Client) accept(now time.Duration, write func([]byte)) {
	if c.accepted {
		return
	}
	c.accepted = true
	if now-c.heldAt < lane.Fresh {
		c.Send(now, c.held, write)
	}
	c.held = c.held[:0]
}

func refusal(reason byte) error {
	switch reason {
	case lane.Expired:
		return ErrExpired
	case lane.NoSession:
		return ErrNoSession
	default:
		return ErrBadTicket
	}
}

// Update sends what is due: the ticket, a request for a lost packet, or a sign
// of life. Call it every frame, after passing on the datagrams that are waiting.
func (c *Client) Update(now time.Duration, write func([]byte)) {
	if !c.started {
		c.started, c.heard = true, now
	}
	switch {
	case c.err != nil:
	case c.accepted:
		c.lane.Update(now, write)
		if now-c.sent >= keepAlive {
			c.sent = now
			write(c.lane.KeepAlive())
		}
	case now >= c.nextHello:
		c.sent, c.nextHello = now, now+helloInterval
		write(c.hello)
	}
}

// Silence returns the time since the edge was last heard or, if it never was,
// since the first Send or Update. A live edge speaks at least every 140 ms, with
// or without a server behind it.
func (c *Client) Silence(now time.Duration) time.Duration {
	if !c.started {
		return 0
	}
	return max(now-c.heard, 0)
}

// Err returns why the edge refused the flow, or nil. A refused client sends nothing more.
func (c *Client) Err() error { return c.err }
