package netio_test

import (
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/netio"
)

func TestBurstLargerThanABatchComesBackInOrder(t *testing.T) {
	const burst = 150
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client := dial(t, s.Addr())
	began, bytes := netio.Now(), 0
	for i := range burst {
		client.send(strconv.Itoa(i))
		bytes += len(strconv.Itoa(i))
	}

	latest := began - time.Millisecond // two clocks, read one after the other
	stop := start(t, s, handler{
		receive: func(arrived time.Duration, from netip.AddrPort, datagram []byte) {
			assert.GreaterOrEqual(t, arrived, latest)
			latest = arrived
			s.Send(from, datagram)
		},
		tick: func(now time.Duration) { assert.GreaterOrEqual(t, now, latest) },
	})
	for i := range burst {
		assert.Equal(t, strconv.Itoa(i), client.receive())
	}
	stop()

	stats := s.Stats()
	assert.EqualValues(t, burst, stats.DatagramsIn)
	assert.EqualValues(t, burst, stats.DatagramsOut)
	assert.EqualValues(t, bytes, stats.BytesIn)
	assert.EqualValues(t, bytes, stats.BytesOut)
	assert.Positive(t, stats.ReceiveBuffer)
}

func TestOversizeDatagramsAreDroppedAndCounted(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client := dial(t, s.Addr())
	start(t, s, echo(s))
	largest := strings.Repeat("x", netio.MaxDatagram)
	for _, text := range []string{largest + "x", largest + "x", strings.Repeat(largest, 5), largest, ""} {
		client.send(text)
	}
	assert.Equal(t, largest, client.receive())
	assert.Empty(t, client.receive())
	assert.EqualValues(t, 3, s.Stats().DroppedOversize)
}

func TestFailedSendAffectsNobodyElse(t *testing.T) {
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client, departed := dial(t, s.Addr()), dial(t, s.Addr())
	_ = departed.conn.Close()
	otherFamily := netip.AddrPortFrom(netip.IPv6Loopback(), client.addr().Port())

	for _, to := range []netip.AddrPort{otherFamily, departed.addr(), {}, otherFamily} {
		s.Send(to, []byte("lost"))
		s.Send(client.addr(), []byte("delivered"))
	}
	s.Send(client.addr(), make([]byte, netio.MaxDatagram+1))
	stop := start(t, s, echo(s))
	for range 4 {
		assert.Equal(t, "delivered", client.receive())
	}
	client.send("still there?")
	assert.Equal(t, "still there?", client.receive())
	stop()
	assert.EqualValues(t, 4, s.Stats().SendErrors)
}

func TestArrivalTimeLeavesOutTheWait(t *testing.T) {
	const wait = 100 * time.Millisecond
	s := listen(t, "127.0.0.1:0", netio.Config{})
	client := dial(t, s.Addr())
	// The kernel starts stamping a moment after it is asked to, so try until it has.
	waited := make(chan time.Duration, 1)
	start(t, s, handler{receive: func(arrived time.Duration, _ netip.AddrPort, datagram []byte) {
		if string(datagram) == "stall" {
			client.send("late")
			time.Sleep(wait)
			return
		}
		waited <- netio.Now() - arrived
	}})
	eventually(t, func() bool {
		client.send("stall")
		return <-waited > wait/2
	})
}
