package transport

import (
	"cmp"
	"crypto/cipher"
	"math/bits"
	"net/netip"
	"time"
)

const (
	keepAliveAfter = 200 * time.Millisecond
	closeCopies    = 3
)

// A control packet's plaintext is one of these bytes and its argument.
const (
	controlClose  byte = iota + 1 // a Reason
	controlProbe                  // probeSize random bytes, sent to an unproven address
	controlEcho                   // the same bytes, sent back
	controlNotice                 // 8 bytes from the server's caller
)

// Conn is one end of an established connection.
type Conn struct {
	sealer, opener cipher.AEAD
	addr           netip.AddrPort
	id             connID // zero on the server, whose packets carry none
	closed         Reason
	onClose        func() // nil on the client
	suspended      bool
	notice         notice

	// What only the server keeps, to hand the connection over.
	peerID connID
	keys   keys

	// Scratch for the ciphers, whose arguments would escape from the stack.
	iv      [gcmNonceSize]byte
	control [1 + probeSize]byte

	timeout             time.Duration
	lastSent, lastHeard time.Duration
	adoptedSilence      time.Duration // see [Handover]
	inbox               inbox
	outbox              outbox
}

func newConn(now time.Duration, addr netip.AddrPort, sealer, opener cipher.AEAD, timeout time.Duration) *Conn {
	return &Conn{
		sealer: sealer, opener: opener, addr: addr,
		timeout: timeout, lastSent: now, lastHeard: now, inbox: newInbox(),
	}
}

// Send seals payload into one datagram, and returns the packet's number and the
// datagram's length. Numbers start at 1 and rise by one for every packet, the
// transport's own included. An empty payload is a keep-alive, which the peer's
// caller never sees. On a closed connection Send does nothing and returns zeros.
//
// It panics if payload is longer than [MaxPayload]. Payload must not lie in out's buffer.
func (c *Conn) Send(now time.Duration, payload []byte, out Sender) (seq uint64, size int) {
	if len(payload) > MaxPayload {
		panic("transport: payload is longer than MaxPayload")
	}
	if c.closed != Open || c.suspended {
		return 0, 0
	}
	datagram := c.seal(now, 0, payload, out.Buffer())
	c.lastSent = now
	out.Send(c.addr, datagram)
	return c.outbox.sent, len(datagram)
}

// Acknowledge tells the peer, in the packets that follow, that the payload of
// its packet seq was accepted. One that is never acknowledged looks lost, and
// like a lost one lengthens the next acks. Numbers that were not received, or
// are 64 or more behind the newest, are ignored.
func (c *Conn) Acknowledge(seq uint64) { c.inbox.accept(seq) }

// Received returns how many of the peer's packets have arrived, and how many numbers below the newest have not.
func (c *Conn) Received() (arrived, missing uint64) {
	return c.inbox.count, c.inbox.newest - c.inbox.count
}

// NewestAcked returns the highest of our numbers that the peer has acknowledged, or zero.
func (c *Conn) NewestAcked() uint64 { return c.outbox.newestAcked }

// NextSeq returns the number that the next [Conn.Send] will give its packet.
func (c *Conn) NextSeq() uint64 { return c.outbox.sent + 1 }

// CountAcked returns how many of our packets numbered from first up to end it
// remembers, and how many of those the peer has acknowledged.
func (c *Conn) CountAcked(first, end uint64) (remembered, acked int) {
	first, end = max(first, c.NextSeq()-min(c.outbox.sent, ackHistory)), min(end, c.NextSeq())
	for seq := first; seq < end; {
		count := min(64-seq%64, end-seq)
		acked += bits.OnesCount64(*c.outbox.word(seq) >> (seq % 64) & (1<<count - 1))
		remembered, seq = remembered+int(count), seq+count
	}
	return remembered, acked
}

// Acked reports whether the peer has acknowledged our packet seq. It remembers
// the last 1,024 sent, and is false for any other.
func (c *Conn) Acked(seq uint64) bool {
	return c.outbox.sent-seq < ackHistory && *c.outbox.word(seq)>>(seq%64)&1 != 0
}

// RTT returns the smoothed round-trip time, without the time that the peer held
// its acks. It is zero until the first ack.
func (c *Conn) RTT() time.Duration { return c.outbox.smoothedRTT }

// LatestRTT returns the newest sample that went into [Conn.RTT].
func (c *Conn) LatestRTT() time.Duration { return c.outbox.latestRTT }

// Close ends the connection, if it is open, and tells the peer why in several
// datagrams, unless it is suspended. Open, being no reason, is taken as Left.
func (c *Conn) Close(now time.Duration, why Reason, out Sender) {
	if c.closed != Open {
		return
	}
	c.closed = cmp.Or(why, Left)
	for range closeCopies {
		c.sendControl(now, c.addr, controlClose, []byte{byte(c.closed)}, out)
	}
	if c.onClose != nil {
		c.onClose()
	}
}

// Closed returns why the connection ended, or [Open], which is zero.
func (c *Conn) Closed() Reason { return c.closed }

// LastHeard returns when the peer's latest authentic packet arrived.
func (c *Conn) LastHeard() time.Duration { return c.lastHeard }

// update times the connection out or keeps it alive.
func (c *Conn) update(now time.Duration, out Sender) {
	switch {
	case c.suspended:
		c.lastHeard = now // the silence is our own
	case now-c.lastHeard >= c.timeout:
		c.Close(now, TimedOut, out)
	case c.closed == Open && c.noticeDue(now):
		c.sendNotice(now, out)
	case now-c.lastSent >= keepAliveAfter:
		c.Send(now, nil, out)
	}
}

func (c *Conn) sendControl(now time.Duration, to netip.AddrPort, kind byte, argument []byte, out Sender) {
	if c.suspended {
		return
	}
	plain := append(append(c.control[:0], kind), argument...)
	out.Send(to, c.seal(now, flagControl, plain, out.Buffer()))
}
