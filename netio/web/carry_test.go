package web_test

import (
	"bytes"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
)

func TestPacketsCrossWholeBothWays(t *testing.T) {
	overEach(t, func(t *testing.T, dial dialer) {
		r := newRig(t, web.Config{})
		c, addr := r.connect(dial)
		for _, size := range []int{1, 125, 126, netio.MaxDatagram} {
			packet, before := bytes.Repeat([]byte{byte(size)}, size), netio.Now()
			r.write(c, packet)
			got := r.await(packet)
			assert.Equal(t, addr, got.from)
			assert.IsNonDecreasing(t, []time.Duration{before, got.at, netio.Now()})
			r.Send(addr, packet)
			assert.Equal(t, packet, r.read(c))
		}
		tooLarge := make([]byte, netio.MaxDatagram+1)
		r.Send(addr, tooLarge)
		assert.EqualValues(t, 1, r.Stats().Undeliverable)
		_, err := c.Write(tooLarge)
		assert.Error(t, err)
	})
}

func TestABurstThatWasPlannedForArrivesWhole(t *testing.T) {
	r := newRig(t, web.Config{Burst: 32})
	c, addr := r.connect(overWebSocket)
	for i := range byte(40) {
		r.Send(addr, []byte{i})
	}
	for i := range byte(40) {
		require.Equal(t, []byte{i}, r.read(c))
	}
}

func TestAnAddressBelongsToOneConnectionForEver(t *testing.T) {
	r := newRig(t, web.Config{})
	first, old := r.connect(overWebSocket)
	require.NoError(t, first.Close())
	r.until(func(s web.Stats) bool { return open(s) == 0 })
	second, addr := r.connect(overWebSocket)
	r.Send(old, []byte("late"))
	r.Send(addr, []byte("yours"))
	assert.Equal(t, "yours", string(r.read(second)))

	assert.True(t, web.Owns(addr))
	for _, peer := range []string{"127.0.0.1:1", "[::1]:0", "[fe80::1%1]:7777"} {
		assert.False(t, web.Owns(netip.MustParseAddrPort(peer)), peer)
	}
}

func TestGoodbyesOutrunTheClose(t *testing.T) {
	overEach(t, func(t *testing.T, dial dialer) {
		r := newRig(t, web.Config{})
		leaver, _ := r.connect(dial)
		r.write(leaver, []byte("left"))
		require.NoError(t, leaver.Close())
		r.await([]byte("left"))

		stayer, addr := r.connect(dial)
		r.Send(addr, []byte("shut down"))
		go r.Close()
		assert.Equal(t, "shut down", string(r.read(stayer)))
		_, err := stayer.Read(nil)
		assert.ErrorIs(t, err, net.ErrClosed)
		_, err = dial(r)
		assert.Error(t, err)
	})
}

func TestTheTicksSideDoesNotAllocate(t *testing.T) {
	r := newRig(t, web.Config{})
	_, addr := r.connectBare(nil)
	state := make([]byte, 1000)
	assert.Zero(t, testing.AllocsPerRun(10_000, func() {
		r.Drain(func(time.Duration, netip.AddrPort, []byte) {})
		r.Send(addr, state)
	}))
}

func BenchmarkDrainWithNoConnections(b *testing.B) {
	hub := web.NewHub(web.Config{})
	for b.Loop() {
		hub.Drain(func(time.Duration, netip.AddrPort, []byte) {})
	}
}

// BenchmarkTick is the sender's share of a tick that sends 330 bytes to each of 100 clients.
func BenchmarkTick(b *testing.B) {
	for name, dial := range map[string]dialer{"websocket": overWebSocket, "webtransport": overWebTransport} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, web.Config{})
			clients := map[netip.AddrPort]*web.Client{}
			for range 100 {
				c, addr := r.connect(dial)
				clients[addr] = c
			}
			state, sending := bytes.Repeat(sealed, 330), time.Duration(0)
			for b.Loop() {
				start := netio.Now()
				for addr := range clients {
					r.Send(addr, state)
				}
				sending += netio.Now() - start
				for _, c := range clients {
					r.read(c)
				}
			}
			b.ReportMetric(float64(sending)/float64(b.N), "sending-ns/op")
		})
	}
}
