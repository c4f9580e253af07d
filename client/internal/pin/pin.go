// Package pin keeps a client's packets on a living edge. It wraps them for the
// first hop and says when to try the next edge; its caller owns the sockets and the clock.
package pin

import (
	"time"

	"github.com/tickwire/tickwire/netio/edge/hop"
)

const (
	// patience is five of a live edge's longest pauses.
	patience = 700 * time.Millisecond
	// maxDoublings bounds how far patience grows while no edge answers, as on a very slow link.
	maxDoublings = 2
	// MaxStall is the most that a pause of the client's own counts as
	// silence, since what arrived meanwhile may have yet to be handed in.
	MaxStall = 250 * time.Millisecond
	// maxQuiet is several of the gaps between a server's snapshots.
	maxQuiet = 500 * time.Millisecond
)

// Pin is a connection's way to its server. Without a routing ticket there is no
// edge: packets pass as they are, and it is never dead.
type Pin struct {
	ticket []byte
	write  func(datagram []byte)
	hop    *hop.Client

	updated, silence time.Duration
	heard            time.Duration // when the last game packet came
	unanswered       int           // moves since an edge was last heard
}

// New returns a pin whose datagrams go to write, which must not keep them.
func New(ticket []byte, write func(datagram []byte)) *Pin {
	p := &Pin{ticket: ticket, write: write}
	if len(ticket) > 0 {
		p.hop = hop.NewClient(ticket)
	}
	return p
}

// Send takes a game packet.
func (p *Pin) Send(now time.Duration, packet []byte) {
	if p.hop == nil {
		p.write(packet)
	} else {
		p.hop.Send(now, packet, p.write)
	}
}

// Receive returns the game packet in a datagram, if it has a new one.
func (p *Pin) Receive(now time.Duration, datagram []byte) (packet []byte, ok bool) {
	packet, ok = datagram, true
	if p.hop != nil {
		packet, ok = p.hop.Receive(now, datagram, p.write)
		if p.hop.Silence(now) == 0 {
			p.unanswered = 0
		}
	}
	if ok {
		p.heard = now
	}
	return packet, ok
}

// Stale reports whether the server has stopped sending, as it does to a connection that a newer one has replaced.
func (p *Pin) Stale(now time.Duration) bool { return p.heard != 0 && now-p.heard >= maxQuiet }

// Update sends what is due. Call it every frame, after the datagrams that were waiting.
func (p *Pin) Update(now time.Duration) {
	if p.hop != nil {
		p.hop.Update(now, p.write)
		p.silence, p.updated = min(p.silence+min(now-p.updated, MaxStall), p.hop.Silence(now)), now
	}
}

// Dead reports whether the edge has been silent for so long that the next should be tried.
func (p *Pin) Dead() bool { return p.silence >= patience<<min(max(p.unanswered-1, 0), maxDoublings) }

// Move starts a new flow. Call it once datagrams go to a new socket.
func (p *Pin) Move(now time.Duration) {
	if p.hop != nil {
		p.hop, p.silence = hop.NewClient(p.ticket), 0
		p.unanswered++
		p.Update(now)
	}
}

// Err returns why the edge refused the routing ticket, or nil.
func (p *Pin) Err() error {
	if p.hop == nil {
		return nil
	}
	return p.hop.Err()
}
