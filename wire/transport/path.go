package transport

import (
	"bytes"
	"io"
	"net/netip"
	"time"
)

const (
	probeSize     = 8
	probeInterval = 100 * time.Millisecond
	// trustTime is how long after a handover an address may go unproven.
	trustTime = time.Second
	probeCost = Overhead - idSize + 1 + probeSize // the longest that a probe's datagram can be
)

// candidatePath is an address that a client seems to have moved to. The source
// of an authentic packet can still be forged, so the connection follows only
// when random bytes sent there come back.
type candidatePath struct {
	addr      netip.AddrPort
	probe     [probeSize]byte
	credit    int // bytes received from addr, less those sent to it
	nextProbe time.Duration

	// After a handover a relay's address is expected to change, so the first new
	// one is used at once. The connection returns to proven if that stays unproven.
	expected  bool
	proven    netip.AddrPort
	trustEnds time.Duration
}

func (p *candidatePath) trusted(now time.Duration) bool { return now < p.trustEnds }

// review takes back a trust that has run out.
func (p *candidatePath) review(now time.Duration, c *Conn) {
	if p.trustEnds != 0 && !p.trusted(now) {
		c.addr, p.trustEnds = p.proven, 0
	}
}

// observe takes in a packet of size bytes that came from another address than c's.
func (p *candidatePath) observe(now time.Duration, c *Conn, from netip.AddrPort, a *arrival, size int, random io.Reader, out Sender) {
	if from == p.addr && a.control == controlEcho && bytes.Equal(a.argument, p.probe[:]) {
		c.addr, *p = from, candidatePath{}
		return
	}
	if a.Seq != c.inbox.newest {
		return // a straggler from an address that the client has left
	}
	if p.expected {
		p.expected, p.proven, p.trustEnds, c.addr = false, c.addr, now+trustTime, from
		c.sendNotice(now, out)
	}
	if from != p.addr {
		p.addr, p.credit = from, 0
		fill(random, p.probe[:])
	}
	p.credit = min(p.credit+size, MaxDatagram)
	if p.credit >= probeCost && now >= p.nextProbe {
		p.credit -= probeCost
		p.nextProbe = now + probeInterval
		c.sendControl(now, from, controlProbe, p.probe[:], out)
	}
}
