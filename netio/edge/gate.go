package edge

import (
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	maxGateTunnels = 4096
	// tunnelTimeout outlasts a cookie, so that no opening can make its tunnel twice.
	tunnelTimeout = 3 * cookieEpoch
)

// Sender takes outgoing datagrams of up to 1,150 bytes, as a netio.Server does.
type Sender = transport.Sender

// Gate is a game server's end of the tunnels from edges. It sits between the
// socket and the host, whose [Sender] it is. It does no I/O, keeps nothing for a
// flow, and is not safe for concurrent use.
type Gate struct {
	socket         Sender
	openings, keys *signer
	cookies        *cookies

	inlets    map[inletKey]*inlet
	chosen    map[relayID]*inlet // where each relay wants its packets
	probed    []*inlet
	notices   []notice
	nextSweep time.Duration
	scratch   [lane.MaxDatagram]byte
}

// inletKey pins a tunnel to the address that opened it.
type inletKey struct {
	from netip.AddrPort
	id   tunnelID
}

// inlet is the gate's end of one path.
type inlet struct {
	*tunnel
	from   netip.AddrPort
	relay  relayID
	heard  time.Duration
	choice uint32

	owesEcho bool
	probe    uint32
	probedAt time.Duration
}

// NewGate returns a gate that sends through socket. It panics if the secret is all zeros.
func NewGate(secret Secret, socket Sender) *Gate {
	if secret == (Secret{}) {
		panic(errNoSecret)
	}
	return &Gate{
		socket: socket, openings: newSigner(secret, forOpenings), keys: newSigner(secret, forTunnels), cookies: newCookies(),
		inlets: map[inletKey]*inlet{}, chosen: map[relayID]*inlet{},
	}
}

// Receive reports whether a datagram has the form of a tunnel's; any other is
// the caller's to handle. If it holds an authentic game packet, deliver gets
// that, from an address that stands for the flow and that no UDP or web peer can
// have. Now should be the time of arrival.
func (g *Gate) Receive(now time.Duration, from netip.AddrPort, datagram []byte, deliver func(from netip.AddrPort, packet []byte)) (tunnelled bool) {
	id, ok := tunnelOf(datagram)
	if !ok {
		return false
	}
	key := inletKey{from, id}
	if datagram[0] == kindOpen {
		g.open(now, key, datagram)
		return true
	}
	in := g.inlets[key]
	if in == nil {
		return true
	}
	if f, ok := in.open(datagram); ok {
		in.heard = max(in.heard, now)
		switch {
		case f.kind == kindPacket:
			deliver(flowAddr(in.relay, f.subject), f.body)
		case f.kind == kindProbe && len(f.body) == 4:
			g.takeProbe(now, in, f.subject, le.Uint32(f.body))
		}
	}
	return true
}

func (g *Gate) open(now time.Duration, key inletKey, opening []byte) {
	if len(opening) != openingSize || g.inlets[key] != nil || !g.openings.verify(opening) {
		return
	}
	subject := opening[1:cookieAt]
	if !g.cookies.verify(now, key.from, subject, opening[cookieAt:macAt]) {
		answer := append(append(g.scratch[:0], kindCookie), subject...)
		g.socket.Send(key.from, g.openings.sign(append(answer, g.cookies.issue(now, key.from, subject)...)))
	} else if len(g.inlets) < maxGateTunnels {
		g.inlets[key] = &inlet{tunnel: newTunnel(g.keys, opening, gateSide), from: key.from, relay: relayID(opening[relayAt:]), heard: now}
	}
}

// takeProbe follows the relay's choice of path. Choices are numbered, so a
// straggler on the slow path cannot undo a later one.
func (g *Gate) takeProbe(now time.Duration, in *inlet, number, choice uint32) {
	if current := g.chosen[in.relay]; current == nil || choice != 0 && (current.choice == 0 || int32(choice-current.choice) > 0) {
		in.choice, g.chosen[in.relay] = choice, in
	}
	if !in.owesEcho {
		g.probed = append(g.probed, in)
	}
	in.owesEcho, in.probe, in.probedAt = true, number, now
}

// Buffer returns the socket's buffer.
func (g *Gate) Buffer() []byte { return g.socket.Buffer() }

// Send wraps a packet for a flow's address, and passes any other datagram
// through. A packet of over 1,126 bytes, or for an edge that is gone, is dropped.
func (g *Gate) Send(to netip.AddrPort, datagram []byte) {
	relay, flow, ok := flowAt(to)
	if !ok {
		g.socket.Send(to, datagram)
	} else if in := g.chosen[relay]; in != nil && len(datagram) <= lane.MaxPacket {
		g.socket.Send(in.from, in.seal(g.scratch[:0], frame{kindPacket, flow, datagram}))
	}
}

// Update answers probes, repeats notices and forgets silent tunnels. Call it each tick.
func (g *Gate) Update(now time.Duration) {
	g.notify(now)
	for _, in := range g.probed {
		// The echo says how long it waited for the tick, which is no fault of the path.
		var held [4]byte
		le.PutUint32(held[:], uint32(max(now-in.probedAt, 0)/time.Microsecond))
		g.socket.Send(in.from, in.seal(g.scratch[:0], frame{kindEcho, in.probe, held[:]}))
		in.owesEcho = false
	}
	g.probed = g.probed[:0]
	if now < g.nextSweep {
		return
	}
	g.nextSweep = now + time.Second
	for key, in := range g.inlets {
		if now-in.heard > tunnelTimeout {
			delete(g.inlets, key)
			if g.chosen[in.relay] == in {
				delete(g.chosen, in.relay)
			}
		}
	}
}

// A flow's address is multicast, which no datagram comes from, and has a port,
// which those of web connections lack. It is the same on either path, and at every gate.
const flowPort = 1

func flowAddr(relay relayID, flow uint32) netip.AddrPort {
	ip := [16]byte{0xff}
	copy(ip[4:], relay[:])
	le.PutUint32(ip[12:], flow)
	return netip.AddrPortFrom(netip.AddrFrom16(ip), flowPort)
}

func flowAt(addr netip.AddrPort) (relay relayID, flow uint32, ok bool) {
	ip := addr.Addr().As16()
	return relayID(ip[4:]), le.Uint32(ip[12:]), ip[0] == 0xff && addr.Port() == flowPort
}
