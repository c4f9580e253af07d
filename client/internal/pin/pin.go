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
	// maxStall is the most that a pause of the client's own counts as
	// silence, since what arrived meanwhile may have yet to be handed in.
	maxStall = 250 * time.Millisecond
	// suspicion is longer than a live edge's longest pause, and mendTime what a connection takes to follow to a new edge.
	suspicion, mendTime = 250 * time.Millisecond, 500 * time.Millisecond
	// Trial is how long a resume may take over one flow or socket, on a slow link, before another is opened.
	Trial = 2 * time.Second
)

// Pin is a connection's way to its server. Without a routing ticket there is no
// edge: packets pass as they are, and it is never dead.
type Pin struct {
	ticket []byte
	write  func(datagram []byte)
	hop    *hop.Client

	updated, silence time.Duration
	moved, renewed   time.Duration
	unanswered       int // moves since an edge was last heard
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
			p.silence, p.unanswered = 0, 0
		}
	}
	return packet, ok
}

// Mending reports whether the server's silence may be the edge's fault, and a spare
// has yet to have its chance. A move loses nothing, so it is better than a resume.
func (p *Pin) Mending(now time.Duration) bool {
	return p.silence >= suspicion && p.unanswered == 0 || p.moved != 0 && now-p.moved < mendTime
}

// Update sends what is due. Call it every frame, after the datagrams that were waiting.
func (p *Pin) Update(now time.Duration) {
	if p.hop != nil {
		p.hop.Update(now, p.write)
		p.silence, p.updated = p.silence+min(now-p.updated, maxStall), now
	}
}

// Dead reports whether the edge has been silent for so long that the next should be tried.
func (p *Pin) Dead() bool { return p.silence >= patience<<min(max(p.unanswered-1, 0), maxDoublings) }

// Move starts a new flow. Call it once datagrams go to a new socket.
func (p *Pin) Move(now time.Duration) {
	if p.hop != nil {
		p.hop, p.silence, p.moved = hop.NewClient(p.ticket), 0, now
		p.unanswered++
		p.Update(now)
	}
}

// Renew takes the routing ticket of a resume. It starts a new flow, which has
// the edge look the session up again, unless the last one is still on trial.
func (p *Pin) Renew(now time.Duration, ticket []byte) {
	switch p.ticket = ticket; {
	case len(ticket) == 0:
		p.hop, p.silence = nil, 0
	case p.hop == nil || p.hop.Err() != nil || now-p.renewed >= Trial:
		p.hop, p.renewed = hop.NewClient(ticket), now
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
