package edge

import (
	"bytes"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge/internal/lane"
	"github.com/tickwire/tickwire/netio/web"
)

func TestARecordedTunnelDeliversNothing(t *testing.T) {
	for name, change := range map[string]func(*world){
		"at once":             func(*world) {},
		"to a restarted gate": func(w *world) { w.startServer(backbone) },
		"to a gate that forgot it": func(w *world) {
			w.now += tunnelTimeout + time.Second
			w.gate.Update(w.now)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := connected(1)
			w.pause()
			recording, down := w.paths[backbone], w.relay.stats.PacketsDown
			require.NotZero(t, down)
			change(w)
			for _, datagram := range slices.Concat(recording.sentUp, recording.sentDown) {
				for _, from := range []netip.AddrPort{relayAs(backbone), playerAddr} {
					w.gate.Receive(w.now, from, datagram, func(netip.AddrPort, []byte) { t.Error("delivered again") })
				}
				w.relay.receive(w.now, backbone, datagram)
			}
			assert.Equal(t, down, w.relay.stats.PacketsDown)
		})
	}
}

func TestAGateWithAnotherSecretStaysSilent(t *testing.T) {
	w := newWorld(1)
	w.gate = NewGate(Secret{8}, w)
	w.run(3 * time.Second)
	assert.NotEmpty(t, w.paths[backbone].sentUp)
	assert.Empty(t, w.paths[backbone].sentDown)
	assert.Panics(t, func() { NewGate(Secret{}, w) })
}

func tunnelEnds() (relay, gate *tunnel) {
	keys, opening := newSigner(testSecret, forTunnels), make([]byte, openingSize)
	return newTunnel(keys, opening, relaySide), newTunnel(keys, opening, gateSide)
}

func opens(t *tunnel, datagram []byte) bool {
	_, ok := t.open(datagram)
	return ok
}

func TestEveryBitOfAFrameIsAuthenticated(t *testing.T) {
	relay, gate := tunnelEnds()
	datagram := relay.seal(nil, frame{kindPacket, 1, []byte("jump")})
	for bit := range 8 * len(datagram) {
		changed := bytes.Clone(datagram)
		changed[bit/8] ^= 1 << (bit % 8)
		require.False(t, opens(gate, changed))
	}
	assert.False(t, opens(relay, datagram), "reflected")
	assert.True(t, opens(gate, datagram))
}

func TestFramesOpenOnceInAnyOrderAcrossAWrap(t *testing.T) {
	relay, gate := tunnelEnds()
	relay.sent = math.MaxUint32 - 3*replayWindow/2
	gate.highest = relay.sent
	var all [][]byte
	for range 3 {
		var frames [][]byte
		for range replayWindow {
			frames = append(frames, relay.seal(nil, frame{kind: kindPacket}))
		}
		for _, datagram := range slices.Backward(frames) {
			require.True(t, opens(gate, datagram))
		}
		all = append(all, frames...)
	}
	assert.False(t, slices.ContainsFunc(all, func(datagram []byte) bool { return opens(gate, datagram) }))
}

func TestTheLargestPacketFitsBothHops(t *testing.T) {
	w := connected(1)
	w.measure(0)
	for _, size := range []int{lane.MaxPacket, lane.MaxPacket + 1} {
		w.client.Send(w.now, w.up.packet(w.now, size), w.write)
		w.gate.Send(w.flow, w.down.packet(w.now, size))
	}
	w.pause()
	assert.Len(t, w.up.delays, 1)
	assert.Len(t, w.down.delays, 1)
	for _, datagram := range slices.Concat(w.firstHop.sentUp, w.firstHop.sentDown, w.paths[backbone].sentUp, w.paths[backbone].sentDown) {
		require.LessOrEqual(t, len(datagram), netio.MaxDatagram)
	}
}

func TestOtherTrafficPassesTheGate(t *testing.T) {
	w := connected(1)
	assert.True(t, w.flow.Addr().IsMulticast())
	assert.False(t, web.Owns(w.flow))
	for _, first := range []byte{1, 2, 3, 4, 5, 0x80, 0xff} {
		datagram := bytes.Repeat([]byte{first}, 64)
		assert.False(t, w.gate.Receive(w.now, playerAddr, datagram, nil))
		w.gate.Send(elsewhere, datagram)
		assert.Contains(t, w.paths[elsewhere].sentDown, datagram)
	}
}

// senderFunc is a socket with no buffer of its own.
type senderFunc func(netip.AddrPort, []byte)

func (senderFunc) Buffer() []byte                            { return nil }
func (f senderFunc) Send(to netip.AddrPort, datagram []byte) { f(to, datagram) }

func TestASteadyFlowAllocatesNothing(t *testing.T) {
	w := connected(1)
	w.pause()
	delivered, packet := 0, make([]byte, downSize)
	write := func(datagram []byte) { w.relay.receive(w.now, playerAddr, datagram) }
	echo := func(from netip.AddrPort, packet []byte) { w.gate.Send(from, packet) }
	w.gate.socket = senderFunc(func(_ netip.AddrPort, datagram []byte) { w.relay.receive(w.now, backbone, datagram) })
	w.relay.resolve = func(string) bool { return false }
	w.relay.send = func(to netip.AddrPort, datagram []byte) {
		if to != playerAddr {
			w.gate.Receive(w.now, relayAs(to), datagram, echo)
		} else if _, ok := w.client.Receive(w.now, datagram, write); ok {
			delivered++
		}
	}
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 200 {
			w.now += frameGap
			w.client.Send(w.now, packet, write)
			w.client.Update(w.now, write)
			w.relay.update(w.now)
			w.gate.Update(w.now)
		}
	}))
	assert.Equal(t, 400, delivered)
}

// FuzzRouter reaches what package fuzz cannot: a running flow's decoders, and
// frames that are authentic but nonsense.
func FuzzRouter(f *testing.F) {
	recorded := connected(1)
	for _, datagram := range slices.Concat(recorded.firstHop.sentUp[:5], recorded.paths[backbone].sentUp[:5], recorded.paths[backbone].sentDown[:5]) {
		f.Add(datagram)
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		w := newWorld(1)
		w.run(200 * time.Millisecond)
		flow := w.relay.flows[playerAddr]
		w.relay.receive(w.now, relayAddr, datagram)
		if kind, _, body, ok := lane.Split(datagram); ok && len(body) <= lane.MaxPacket {
			w.relay.receive(w.now, playerAddr, lane.Append(nil, kind, flow.lane.Tag, body...))
			nonsense := frame{byte(kind), le.Uint32(datagram[1:]), body}
			flow.route.trunk.active.send(nonsense)
			w.Send(relayAs(backbone), w.gate.chosen[w.relay.id].seal(nil, nonsense))
		}
		w.run(200 * time.Millisecond)
		require.Len(t, w.relay.flows, 1)
		require.Same(t, flow, w.relay.flows[playerAddr])
	})
}
