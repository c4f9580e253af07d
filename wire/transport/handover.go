package transport

import (
	"net/netip"
	"time"
)

// Handover is the server's end of a connection, on its way to another process.
// It holds the keys, so it must never be stored. Of the connection that it was
// taken from and all that are adopted from it, only one may ever leave
// suspension: two would seal different packets under one nonce.
type Handover struct {
	ID      uint32
	Keys    []byte
	Addr    netip.AddrPort
	Timeout time.Duration
	// Silence is how long the client had not been heard, which goes on counting towards the timeout.
	Silence time.Duration

	// The client's packets.
	Newest, Count, Seen, Accepted uint64
	Wide                          bool
	// The server's.
	Sent, Reported, NewestAcked uint64
	Acked                       [ackHistory / 64]uint64
	RTT                         time.Duration
}

// Suspend stops the server's end from sending, receiving and timing out, or lets it go on.
func (c *Conn) Suspend(suspended bool) { c.suspended = suspended }

// Handover suspends the server's end and returns its state.
func (c *Conn) Handover(now time.Duration) Handover {
	c.suspended = true
	in, out, k := &c.inbox, &c.outbox, c.keys
	return Handover{
		ID: uint32(c.peerID), Keys: k[:], Addr: c.addr, Timeout: c.timeout, Silence: now - c.lastHeard,
		Newest: in.newest, Count: in.count, Seen: in.seen, Accepted: in.accepted, Wide: in.wide,
		Sent: out.sent, Reported: out.reported, NewestAcked: out.newestAcked, Acked: out.acked, RTT: out.smoothedRTT,
	}
}

// Adopt continues a connection, suspended, under the handler's value that admit
// makes for it. It reports false if the handover is malformed, if its id is in
// use, or if the listener is full.
func (l *Listener[T]) Adopt(now time.Duration, h Handover, admit func(*Conn) T) bool {
	taken := l.byID[connID(h.ID)]
	if taken != nil && !l.release(taken) || len(l.byID) >= l.config.MaxConns || len(h.Keys) != len(keys{}) ||
		h.Sent >= 1<<62 || h.Reported > h.Sent || h.NewestAcked > h.Sent {
		return false
	}
	c := l.newConn(now, h.Addr, connID(h.ID), keys(h.Keys))
	c.timeout, c.suspended, c.adoptedSilence = h.Timeout, true, max(h.Silence, 0)
	c.inbox = inbox{newest: h.Newest, count: h.Count, seen: h.Seen, accepted: h.Accepted, wide: h.Wide}
	c.outbox = outbox{
		sent: h.Sent, untimed: h.Sent, reported: h.Reported, newestAcked: h.NewestAcked, acked: h.Acked, smoothedRTT: h.RTT, latestRTT: h.RTT,
	}
	l.add(c, admit(c))
	return true
}

// Continue ends an adopted connection's suspension, and sends its notice ahead of all else.
func (c *Conn) Continue(now time.Duration, out Sender) {
	c.suspended, c.lastHeard = false, now-c.adoptedSilence
	c.sendNotice(now, out)
}
