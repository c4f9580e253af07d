package sessiontest

import (
	"net/netip"
	"slices"
	"time"

	"github.com/tickwire/tickwire/wire/transport"
)

// network is the server's socket. Like a real one it only queues, so that the
// link simulation's work is not timed as the server's.
type network struct {
	inbound, outbound batch
	byAddress         map[netip.AddrPort]*Player
	addresses         int // handed out so far
}

// batch is datagrams in one buffer.
type batch struct {
	list  []datagram
	bytes []byte
}

type datagram struct {
	at         time.Duration
	peer       netip.AddrPort
	start, end int
}

func (b *batch) add(at time.Duration, peer netip.AddrPort, data []byte) {
	b.list = append(b.list, datagram{at, peer, len(b.bytes), len(b.bytes) + len(data)})
	b.bytes = append(b.bytes, data...)
}

func (b *batch) data(d datagram) []byte { return b.bytes[d.start:d.end:d.end] }

func (b *batch) reset() { b.list, b.bytes = b.list[:0], b.bytes[:0] }

// Buffer implements [transport.Sender].
func (n *network) Buffer() []byte {
	n.outbound.bytes = slices.Grow(n.outbound.bytes, transport.MaxDatagram)
	return n.outbound.bytes[len(n.outbound.bytes):]
}

// Send implements [transport.Sender].
func (n *network) Send(to netip.AddrPort, data []byte) { n.outbound.add(0, to, data) }

// dispatch puts what the server has sent on the players' links.
func (n *network) dispatch(now time.Duration) {
	for _, d := range n.outbound.list {
		if p := n.byAddress[d.peer]; p != nil {
			p.sendDown(now, n.outbound.data(d))
		}
	}
	n.outbound.reset()
}

// collect takes what has reached the server by now off the players' links.
func (n *network) collect(now time.Duration, players []*Player) {
	n.inbound.reset()
	for _, p := range players {
		for data, at, ok := p.up.Receive(now); ok; data, at, ok = p.up.Receive(now) {
			n.inbound.add(at, p.address, data)
		}
	}
}
