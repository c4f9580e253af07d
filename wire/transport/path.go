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
	probeCost     = Overhead - idSize + 1 + probeSize // the longest that a probe's datagram can be
)

// candidatePath is an address that a client seems to have moved to. The source
// of an authentic packet can still be forged, so the connection follows only
// when random bytes sent there come back.
type candidatePath struct {
	addr      netip.AddrPort
	probe     [probeSize]byte
	credit    int // bytes received from addr, less those sent to it
	nextProbe time.Duration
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
