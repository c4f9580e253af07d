package edge

import (
	"bytes"
	"cmp"
	"net/netip"
	"time"
)

const (
	probeInterval = 100 * time.Millisecond
	// probeGrace covers the wait for the server's tick.
	probeGrace = 150 * time.Millisecond
	// reopenAfter is the silence that suggests a server which has lost the tunnel.
	reopenAfter = time.Second
	// lossPenalty prices loss as delay: each 1% of probes lost counts as 4 ms.
	lossPenalty = 400 * time.Millisecond
)

// path is the relay's end of a tunnel to one address of a server, and its health.
type path struct {
	router *router
	trunk  *trunk
	addr   netip.AddrPort

	id      tunnelID
	opening [openingSize]byte
	tunnel  *tunnel // nil until the gate has sent a cookie
	up      bool    // the gate has answered through the tunnel
	heard   time.Duration

	probes    [16]probe
	probed    uint32
	nextProbe time.Duration
	rtt       time.Duration
	loss      float64
}

type probe struct {
	number  uint32
	sent    time.Duration
	pending bool
}

func (p *path) cost() time.Duration { return p.rtt + time.Duration(p.loss*float64(lossPenalty)) }

// reopen starts a new tunnel.
func (p *path) reopen(now time.Duration) {
	r := p.router
	delete(r.paths, p.id)
	p.id = r.freeTunnelID()
	r.paths[p.id] = p
	p.tunnel, p.up, p.heard = nil, false, now
	randomize(p.opening[:])
	copy(p.opening[relayAt:], r.id[:])
	p.signOpening()
	p.probe(now)
}

func (p *path) signOpening() {
	appendKind(p.opening[:0], kindOpen, p.id)
	p.router.openings.sign(p.opening[:macAt])
}

func (p *path) update(now time.Duration) {
	if now-p.heard > reopenAfter {
		p.reopen(now)
	}
	if now < p.nextProbe {
		return
	}
	for i := range p.probes {
		if sent := &p.probes[i]; sent.pending && now-sent.sent > min(2*p.rtt+probeGrace, reopenAfter) {
			p.settle(sent, 1)
		}
	}
	p.probe(now)
}

func (p *path) settle(sent *probe, lost float64) {
	sent.pending = false
	p.loss += (lost - p.loss) / 16
}

// probe sends a probe, behind the opening for as long as the gate has not answered.
func (p *path) probe(now time.Duration) {
	p.nextProbe = now + probeInterval
	if !p.up {
		p.router.send(p.addr, p.opening[:])
	}
	if p.tunnel == nil {
		return
	}
	p.probed++
	p.probes[p.probed%uint32(len(p.probes))] = probe{number: p.probed, sent: now, pending: p.up}
	var choice [4]byte
	if p.trunk.active == p {
		le.PutUint32(choice[:], p.router.nextChoice())
	}
	p.send(frame{kindProbe, p.probed, choice[:]})
}

func (p *path) send(f frame) { p.router.send(p.addr, p.tunnel.seal(p.router.scratch[:0], f)) }

// receive reports whether a datagram was authentic and new.
func (p *path) receive(now time.Duration, datagram []byte) bool {
	if datagram[0] == kindCookie {
		return p.takeCookie(now, datagram)
	}
	if p.tunnel == nil {
		return false
	}
	f, ok := p.tunnel.open(datagram)
	switch {
	case !ok:
		return false
	case f.kind == kindPacket:
		p.router.carryDown(now, p.trunk, f.subject, f.body)
	case f.kind == kindEcho && len(f.body) == 4:
		p.takeEcho(now, f.subject, time.Duration(le.Uint32(f.body))*time.Microsecond)
	case f.kind == kindMoved:
		p.router.moved(now, p.trunk, f.body)
	}
	p.up, p.heard = true, now
	return true
}

// takeCookie takes only the first cookie of an opening, since the key depends on it.
func (p *path) takeCookie(now time.Duration, answer []byte) bool {
	if len(answer) != openingSize || !bytes.Equal(answer[1:cookieAt], p.opening[1:cookieAt]) || !p.router.openings.verify(answer) {
		return false
	}
	if p.tunnel == nil {
		copy(p.opening[cookieAt:macAt], answer[cookieAt:])
		p.signOpening()
		p.tunnel, p.heard = newTunnel(p.router.keys, p.opening[:], relaySide), now
		p.probe(now)
	}
	return true
}

func (p *path) takeEcho(now time.Duration, number uint32, held time.Duration) {
	sent := &p.probes[number%uint32(len(p.probes))]
	if sent.number != number {
		return
	}
	if sent.pending {
		p.settle(sent, 0)
	}
	sample := max(now-sent.sent-held, time.Microsecond)
	rtt := cmp.Or(p.rtt, sample)
	p.rtt = rtt + (sample-rtt)/4
}
