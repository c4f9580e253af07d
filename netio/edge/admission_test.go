package edge

import (
	"bytes"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/edge/hop"
	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

func TestABadTicketIsRefusedWithItsCause(t *testing.T) {
	later := time.Unix(0, int64(epoch+time.Hour))
	for name, c := range map[string]struct {
		ticket []byte
		want   error
	}{
		"empty":           {nil, hop.ErrBadTicket},
		"another secret":  {Ticket(Secret{8}, session, later), hop.ErrBadTicket},
		"another session": {bytes.Replace(goodTicket(), []byte("eu/"), []byte("us/"), 1), hop.ErrBadTicket},
		"too long":        {Ticket(testSecret, string(make([]byte, 1106)), later), hop.ErrBadTicket},
		"longest":         {Ticket(testSecret, string(make([]byte, 1105)), later), nil},
		"expired":         {Ticket(testSecret, session, time.Unix(0, int64(epoch))), hop.ErrExpired},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(1)
			w.client = hop.NewClient(c.ticket)
			w.run(time.Second)
			assert.Equal(t, c.want, w.client.Err())
			assert.Equal(t, c.want == nil, len(w.relay.routes) > 0)
		})
	}
}

func TestAFlowOutlivesItsTicket(t *testing.T) {
	w := newWorld(1)
	w.client = hop.NewClient(Ticket(testSecret, session, time.Unix(0, int64(epoch+time.Second))))
	w.run(3 * time.Second)
	assert.True(t, w.carriesAll())
}

func TestAnUnprovenAddressGetsNoStateAndNoMoreBytes(t *testing.T) {
	w := connected(1)
	recorded, answered := slices.Concat(w.firstHop.sentUp, [][]byte{hop.Ping(1)}), 0
	w.relay.send = func(_ netip.AddrPort, answer []byte) { answered += len(answer) }
	for _, datagram := range recorded {
		for size := range len(datagram) + 1 {
			answered = 0
			w.now += 2 * time.Millisecond
			w.relay.receive(w.now, relayAs(playerAddr), datagram[:size])
			require.LessOrEqual(t, answered, size)
		}
	}
	assert.Len(t, w.relay.flows, 1)
	assert.EqualValues(t, 1, w.relay.stats.Pings)
}

func TestAnswersToStrangersDrawNoAnswer(t *testing.T) {
	w := newWorld(1)
	var answers [][]byte
	w.relay.send = func(_ netip.AddrPort, answer []byte) { answers = append(answers, bytes.Clone(answer)) }
	for kind := range 256 {
		w.relay.receive(w.now, playerAddr, lane.Append(nil, lane.Kind(kind), 1, make([]byte, 16)...))
	}
	w.relay.receive(w.now, playerAddr, hop.Ping(1))
	first := len(answers)
	for _, answer := range answers {
		w.relay.receive(w.now, relayAddr, answer)
	}
	assert.NotZero(t, first)
	assert.Len(t, answers, first, "two relays could be set to talk for ever")
}

func TestAFlowIgnoresWhoeverLacksItsTag(t *testing.T) {
	w := connected(1)
	tag := w.relay.flows[playerAddr].lane.Tag + 1
	w.relay.receive(w.now, playerAddr, lane.Append(nil, lane.Data, tag, 0, 0x70, 1))
	w.client.Receive(w.now, lane.Append(nil, lane.Data, tag, 0, 0x70, 1), w.write)
	assert.True(t, w.carriesAll())
	assert.EqualValues(t, 1, w.relay.stats.Admitted)
}

func TestAFullRelayFallsSilent(t *testing.T) {
	for config, next := range map[*Config]netip.AddrPort{{MaxFlows: 1}: relayAddr, {MaxFlowsPerSource: 1}: relayAs(playerAddr)} {
		w := newWorld(1)
		w.startRelay(*config)
		w.run(time.Second)
		w.clientAt, w.client = next, hop.NewClient(goodTicket())
		w.run(time.Second)
		assert.Len(t, w.relay.flows, 1)
		assert.Greater(t, w.client.Silence(w.now), 700*time.Millisecond)
	}
}

func TestFloodsAreDroppedWithoutAllocating(t *testing.T) {
	w := connected(1)
	const flood = 5000
	tag, number := w.relay.flows[playerAddr].lane.Tag, uint16(100)
	packet := lane.Append(nil, lane.Data, tag, 0, 0, 1)
	forged := slices.Clone(w.paths[backbone].sentDown[10])
	forged[5]++
	sent := 0
	w.relay.send = func(netip.AddrPort, []byte) { sent++ }
	hello, ping := w.firstHop.sentUp[0], hop.Ping(1)

	for name, c := range map[string]struct {
		send func(i int)
		most int
	}{
		"a flow": {func(int) {
			number++
			le.PutUint16(packet[lane.HeaderSize:], number)
			w.relay.receive(w.now, playerAddr, packet)
		}, flowBurst + 2},
		"hellos from many ports": {func(i int) { w.relay.receive(w.now, netip.AddrPortFrom(relayAddr.Addr(), uint16(i)), hello) }, sourceBurst},
		"pings from one /64": {func(i int) {
			w.relay.receive(w.now, netip.AddrPortFrom(netip.AddrFrom16([16]byte{0x20, 1, 0xd, 0xb8, 14: byte(i >> 8), byte(i)}), 1), ping)
		}, sourceBurst},
		"forged frames": {func(int) { w.relay.receive(w.now, backbone, forged) }, 0},
	} {
		sent = 0
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			for i := range flood {
				c.send(i)
			}
		}), name)
		assert.LessOrEqual(t, sent, c.most, name)
	}
	assert.Greater(t, w.relay.stats.DroppedFlood, uint64(3*flood))
}
