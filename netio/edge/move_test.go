package edge

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/edge/hop"
	"github.com/tickwire/tickwire/netio/link"
)

// moveAway starts the session on another server. The former one goes on answering probes, and runs a function each tick.
func (w *world) moveAway(formerTick func(former *Gate)) {
	former := w.gate
	w.startServer(elsewhere)
	w.resolve = func() ([]netip.AddrPort, error) { return []netip.AddrPort{elsewhere}, nil }
	w.alsoTick = func() {
		for _, addr := range []netip.AddrPort{backbone, internet} {
			drain(w.paths[addr].up, w.now, func(arrived time.Duration, datagram []byte) {
				former.Receive(arrived, relayAs(addr), datagram, func(netip.AddrPort, []byte) {})
			})
		}
		formerTick(former)
		former.Update(w.now)
	}
}

// nextPacket returns how long the client waits for a packet that is sent from now on.
func (w *world) nextPacket() time.Duration {
	began := w.now
	for w.now-began < 5*time.Second {
		w.down = tally{}
		w.run(time.Millisecond)
		if len(w.down.delays) > 0 && w.now-w.down.delays[0]-frameGap > began {
			break
		}
	}
	return w.now - began
}

func TestANoticeMovesFlowsWithinAQuarterOfASecond(t *testing.T) {
	for seed := range uint64(10) {
		w := connected(seed)
		flow := w.flow
		w.gate.Moved(w.now, session)
		w.moveAway(func(*Gate) {})
		w.flow = flow // as a frozen image has it
		assert.Less(t, w.nextPacket(), 175*time.Millisecond)
		assert.True(t, w.carriesAll())
		assert.Equal(t, flow, w.flow)
		assert.EqualValues(t, 2, w.relay.stats.Resolves, "the copies of a notice cost nothing")
	}
}

func TestANoticeIsRepeatedAgainstLoss(t *testing.T) {
	w := connected(1)
	w.paths[backbone].down.SetSpec(link.Spec{Loss: 1})
	w.gate.Moved(w.now, session)
	w.paths[backbone].down.SetSpec(link.Spec{})
	w.moveAway(func(*Gate) {})
	assert.Less(t, w.nextPacket(), 250*time.Millisecond)
}

func TestWithNoNoticeAnEdgeFindsTheSessionByItself(t *testing.T) {
	w := connected(1)
	w.moveAway(func(*Gate) {})
	assert.Less(t, w.nextPacket(), routeSilence+250*time.Millisecond)

	w = connected(1)
	w.moveAway(nil)
	w.alsoTick = nil // the former server is dead
	assert.Less(t, w.nextPacket(), 450*time.Millisecond)
}

func TestAResumingClientPassesOverAFencedServerThatStillSends(t *testing.T) {
	w := connected(1)
	var stale tally
	const staleSize = 77
	flow := w.flow
	w.moveAway(func(former *Gate) { former.Send(flow, stale.packet(w.now, staleSize)) })
	w.relay.admit(w.now, relayAs(playerAddr), 1, []byte(session))
	w.run(200 * time.Millisecond)
	require.True(t, w.flow.IsValid(), "the other flows have moved too")
	w.firstHop.sentDown = nil
	w.run(time.Second)
	require.NotEmpty(t, w.firstHop.sentDown)
	for _, datagram := range w.firstHop.sentDown {
		assert.False(t, len(datagram) > staleSize && len(datagram) < downSize, "a packet of the former server's")
	}
}

func TestAResumingClientDoesNotTakeTheCachedRoute(t *testing.T) {
	w := connected(1)
	w.idle = true
	w.run(500 * time.Millisecond)
	w.moveAway(func(*Gate) {})
	w.idle, w.client, w.up = false, hop.NewClient(goodTicket()), tally{}
	w.run(250 * time.Millisecond)
	assert.NotEmpty(t, w.up.delays)
}

func TestLookUpsAreBoundedByTheSessionAndNotByItsClients(t *testing.T) {
	w := connected(1)
	for port := range uint16(1000) {
		w.relay.admit(w.now, netip.AddrPortFrom(playerAddr.Addr(), 2000+port), 1, []byte(session))
		w.run(time.Millisecond)
	}
	assert.LessOrEqual(t, w.relay.stats.Resolves, uint64(2+time.Second/doubtPause))
}
