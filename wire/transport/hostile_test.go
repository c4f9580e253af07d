package transport

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// damaged returns every truncation of a datagram, and every flip of one bit.
func damaged(datagram []byte) (all [][]byte) {
	for i := range datagram {
		all = append(all, datagram[:i])
		for bit := range 8 {
			flipped := bytes.Clone(datagram)
			flipped[i] ^= 1 << bit
			all = append(all, flipped)
		}
	}
	return append(all, append(bytes.Clone(datagram), make([]byte, 2000)...))
}

func TestDamagedPacketsAreCountedAndChangeNothing(t *testing.T) {
	n, p, s := connected(t)
	up, down := sealed(n.now, p.Conn(), "input"), sealed(n.now, s.conn, "state")
	for _, datagram := range damaged(up) {
		n.toServer(p.addr, datagram)
	}
	for _, datagram := range damaged(down) {
		n.toPlayer(p, datagram)
	}
	assert.EqualValues(t, len(damaged(up)), n.listener.Drops().total())
	assert.EqualValues(t, len(damaged(down)), p.Drops().total())
	n.toServer(p.addr, up)
	n.toPlayer(p, down)
	assert.Equal(t, []string{"input"}, s.got)
	assert.Equal(t, []string{"state"}, p.got)
}

func TestDamagedRequestsAdmitNobody(t *testing.T) {
	n := newNetwork(t, Config{})
	n.block = blockKind(kindRequest)
	p := n.dial(n.mint("ada"))
	n.run(5 * tick)
	request := n.first(kindRequest).data
	for _, datagram := range damaged(request) {
		n.toServer(p.addr, datagram)
	}
	assert.Empty(t, n.listener.attempts)
	n.toServer(p.addr, request)
	assert.Len(t, n.seats, 1)
}

func TestForgedHugeNumberDoesNotMoveTheWindow(t *testing.T) {
	n, p, s := connected(t)
	forged := header{flags: flagWideSeq, id: p.Conn().id, seq: 1 << 30}
	n.toServer(p.addr, append(forged.append(nil), make([]byte, 40)...))
	n.toServer(p.addr, sealed(n.now, p.Conn(), "input"))
	assert.Equal(t, Drops{DropForged: 1}, *n.listener.Drops())
	assert.Equal(t, []string{"input"}, s.got)
}

func TestWindowTakes64PacketsInAnyOrderOnce(t *testing.T) {
	n, p, s := connected(t)
	var datagrams [][]byte
	for range window + 1 {
		datagrams = append(datagrams, sealed(n.now, p.Conn(), "input"))
	}
	for range 2 {
		for i := range datagrams {
			n.toServer(p.addr, datagrams[window-i])
		}
	}
	assert.Len(t, s.got, window)
	assert.Equal(t, Drops{DropReplayed: window, DropTooOld: 2}, *n.listener.Drops())
}

func TestRateLimitAllowsAFastClientAndItsStall(t *testing.T) {
	n, p, s := connected(t)
	for _, packets := range []int{1000, 200, 200, 200, 200, 200} {
		for range packets {
			p.say("input")
		}
		n.run(time.Second)
	}
	assert.Len(t, s.got, 2000)
}

func TestRapidReconnectsAreSlowed(t *testing.T) {
	n := newNetwork(t, Config{})
	token := n.mint("ada")
	for n.now < testEpoch+5*time.Second {
		n.connect(token)
	}
	assert.InDelta(t, 8+2*5, len(n.seats), 2)
}

// flood makes one kind of bad datagram from what player p has sent.
type flood struct {
	name  string
	drop  Drop
	spoof bool // from ever-changing addresses
	// make returns the datagram, or nil for a fresh authentic one each time.
	make func(n *network, p *player) []byte
}

func altered(datagram []byte, at int) []byte {
	datagram = bytes.Clone(datagram)
	datagram[(at+len(datagram))%len(datagram)]++
	return datagram
}

var floods = []flood{
	{"truncated", DropMalformed, true, func(n *network, p *player) []byte { return sealed(n.now, p.Conn(), "")[:20] }},
	{"unknown id", DropNoConnection, true, func(n *network, p *player) []byte { return altered(sealed(n.now, p.Conn(), "input"), 1) }},
	{"forged", DropForged, true, func(n *network, p *player) []byte {
		p.Conn().outbox.sent += 1000
		defer func() { p.Conn().outbox.sent -= 1000 }()
		return altered(sealed(n.now, p.Conn(), "input"), -1)
	}},
	{"replayed", DropReplayed, true, func(n *network, p *player) []byte { return sealed(n.now, p.Conn(), "input") }},
	{"authentic", DropFlood, false, func(*network, *player) []byte { return nil }},
	{"authentic, spoofed", DropFlood, true, func(*network, *player) []byte { return nil }},
	{"hello", DropHandshakeFlood, false, func(n *network, _ *player) []byte { return n.first(kindHello).data }},
	{"hello, spoofed", DropHandshakeFlood, true, func(n *network, _ *player) []byte { return n.first(kindHello).data }},
	{"wrong version", DropWrongVersion, true, func(n *network, _ *player) []byte { return altered(n.first(kindHello).data, prefixSize) }},
	{"request, spoofed", DropBadCookie, true, func(n *network, _ *player) []byte { return n.first(kindRequest).data }},
	{"request, false token", DropBadToken, false, func(n *network, _ *player) []byte { return altered(n.first(kindRequest).data, -20) }},
	{"request, no secret", DropBadToken, false, func(n *network, _ *player) []byte { return altered(n.first(kindRequest).data, -1) }},
	{"request, repeated", DropHandshakeFlood, false, func(n *network, _ *player) []byte { return n.first(kindRequest).data }},
}

// start returns a function that hands the listener the flood's next datagram.
func (f flood) start(n *network, p *player, answers *sink) func() {
	n.discard = true
	datagram, input := f.make(n, p), []byte("input")
	var wire sink
	var sent uint32
	return func() {
		if datagram == nil {
			p.Conn().Send(n.now, input, &wire)
		} else {
			wire.last = append(wire.Buffer(), datagram...)
		}
		from := p.addr
		if sent++; f.spoof {
			from = netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(sent)}), uint16(sent>>8))
		}
		n.listener.Receive(n.now, from, wire.last, answers)
	}
}

func TestFloodsAllocateNothingAndSpareOthers(t *testing.T) {
	const perTick, ticks = 500, 100 // 50,000 in a second
	for _, f := range floods {
		t.Run(f.name, func(t *testing.T) {
			n, p, _ := connected(t)
			bystander, s := n.join("bob")
			var answers sink
			next := f.start(n, p, &answers)
			halfTick := func() {
				for range perTick / 2 {
					next()
				}
			}
			var newcomer *player
			var seqs []uint64
			allocatingTicks := 0
			for i := range ticks {
				// AllocsPerRun calls its function twice, and counts the runtime's own allocations too.
				if testing.AllocsPerRun(1, halfTick) > 0 {
					allocatingTicks++
				}
				if i == ticks/4 {
					newcomer = n.dial(n.mint("cy"))
				}
				seqs = append(seqs, bystander.say("input"))
				s.conn.Send(n.now, nil, &n.server)
				n.run(tick)
			}
			n.run(time.Second / 2)

			assert.Less(t, allocatingTicks, 5)
			assert.Greater(t, n.listener.Drops()[f.drop], uint64(40_000))
			assert.Less(t, answers.count, 9100)
			assert.NotNil(t, newcomer.Conn())
			for _, seq := range seqs {
				require.True(t, bystander.Conn().Acked(seq))
			}
		})
	}
}
