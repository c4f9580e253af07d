package transport

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConnectionFollowsAPhoneToAnotherNetwork(t *testing.T) {
	n, p, s := connected(t)
	wifi := p.addr
	straggler := sealed(n.now, p.Conn(), "from wifi")
	p.addr = elsewhere
	p.say("from the cellular network")
	n.run(tick)
	assert.Equal(t, []string{"from the cellular network"}, s.got, "payloads need no proof of address")
	assert.Equal(t, wifi, s.conn.addr)

	n.run(2 * tick)
	n.toServer(wifi, straggler)
	s.conn.Send(n.now, []byte("state"), &n.server)
	n.run(tick)
	assert.Equal(t, []string{"state"}, p.got)
}

func TestQuietClientMovesOverALossyLink(t *testing.T) {
	n, p, s := connected(t)
	n.loss, n.delay, n.jitter = 0.3, 200*time.Millisecond, 50*time.Millisecond
	p.addr = elsewhere
	n.run(20 * time.Second)
	require.NoError(t, p.Err())
	assert.Equal(t, elsewhere, s.conn.addr)
}

func TestClientCannotAimTheServerAtAnotherAddress(t *testing.T) {
	n, p, s := connected(t)
	spoofed := &port{n, elsewhere}
	for range 100 {
		p.Conn().Send(n.now, nil, spoofed)
		n.run(20 * tick)
		s.conn.Send(n.now, make([]byte, MaxPayload), &n.server)
		claimed, received := n.traffic(elsewhere)
		require.LessOrEqual(t, received, claimed)
	}
	p.Conn().sendControl(n.now, serverAddr, controlEcho, make([]byte, probeSize), spoofed)
	n.run(tick)
	assert.Equal(t, p.addr, s.conn.addr)
}

func TestEchoProvesOnlyTheAddressThatWasProbed(t *testing.T) {
	n, p, s := connected(t)
	home := p.addr
	p.addr = elsewhere
	p.say("enough bytes to pay for a probe")
	n.run(tick)
	p.addr = netip.AddrPortFrom(elsewhere.Addr(), 1)
	n.deliver(flight{to: p.addr, data: n.log[len(n.log)-1].data})
	require.EqualValues(t, flagControl, n.log[len(n.log)-1].data[0]&flagControl, "the echo")
	n.run(tick)
	assert.Equal(t, home, s.conn.addr)
}

func TestReplayFromAnotherAddressGetsNoAnswer(t *testing.T) {
	n, p, _ := connected(t)
	datagram := sealed(n.now, p.Conn(), "enough bytes to pay for a probe")
	n.toServer(p.addr, datagram)
	n.toServer(elsewhere, datagram)
	_, received := n.traffic(elsewhere)
	assert.Zero(t, received)
}
