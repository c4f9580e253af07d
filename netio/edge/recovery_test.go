package edge

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
	"github.com/tickwire/tickwire/netio/link"
)

const (
	hopRTT = 8 * time.Millisecond
	oneWay = 12 * time.Millisecond // to the server, over the backbone
)

// recoveryCost returns the bytes of asks and resent packets, as a share of those of first sendings.
func recoveryCost(c *cable) float64 {
	bytes := map[lane.Kind]int{}
	for _, datagram := range slices.Concat(c.sentUp, c.sentDown) {
		bytes[lane.Kind(datagram[0])] += ipAndUDP + len(datagram)
	}
	return float64(bytes[lane.Ask]+bytes[lane.Resent]) / float64(bytes[lane.Data])
}

func TestTenPercentLossFallsUnderTwo(t *testing.T) {
	for _, jitter := range []time.Duration{0, 2 * time.Millisecond} {
		for seed := range uint64(3) {
			w := connected(seed)
			w.firstHop.set(link.Spec{RTT: hopRTT, Jitter: jitter, Loss: 0.1})
			w.measure(90 * time.Second)

			up, down, cost := w.up.lost(oneWay+50*time.Millisecond), w.down.lost(oneWay+50*time.Millisecond), recoveryCost(w.firstHop)
			t.Logf("jitter %v: lost or 50 ms late, %.2f%% up and %.2f%% down; 33 ms late, %.2f%% and %.2f%%; %.1f%% more bytes", jitter, 100*up, 100*down,
				100*w.up.lost(oneWay+33*time.Millisecond), 100*w.down.lost(oneWay+33*time.Millisecond), 100*cost)
			assert.Less(t, up, 0.02)
			assert.Less(t, down, 0.02)
			assert.Less(t, cost, 0.3)
			assert.Less(t, slices.Max(slices.Concat(w.up.delays, w.down.delays)), oneWay+lane.Fresh+frameGap+hopRTT)
		}
	}
}

func TestACleanLinkCarriesNoRecoveryBytes(t *testing.T) {
	w := connected(1)
	w.firstHop.set(link.Spec{RTT: hopRTT, Jitter: 3 * time.Millisecond})
	w.measure(20 * time.Second)
	assert.Zero(t, recoveryCost(w.firstHop))

	w.firstHop.set(link.Spec{RTT: hopRTT, Loss: 0.1})
	w.run(5 * time.Second)
	w.firstHop.set(link.Spec{RTT: hopRTT, Jitter: 3 * time.Millisecond})
	w.run(6 * time.Second)
	w.measure(20 * time.Second)
	assert.Zero(t, recoveryCost(w.firstHop), "after the loss has ended")
	assert.Empty(t, w.relay.lossy)
}

func TestDuplicatedAndReorderedPacketsArriveOnce(t *testing.T) {
	w := connected(1)
	w.firstHop.set(link.Spec{RTT: hopRTT, Dup: 0.3, Reorder: 0.2})
	w.measure(10 * time.Second)
	assert.Len(t, w.up.delays, w.up.sent)
	assert.Len(t, w.down.delays, w.down.sent)
}

func TestRecoveryOutlastsThePacketNumbers(t *testing.T) {
	var sender, receiver lane.Lane
	var toSender, toReceiver func([]byte)
	now, arrived := epoch, 0
	toSender = func(datagram []byte) { sender.Receive(now, lane.Ask, datagram[lane.HeaderSize:], toReceiver) }
	toReceiver = func(datagram []byte) {
		if _, ok := receiver.Receive(now, lane.Kind(datagram[0]), datagram[lane.HeaderSize:], toSender); ok {
			arrived++
		}
	}
	const packets = 3<<16 + 1
	for i := range packets {
		now += frameGap
		if i%3 == 0 {
			sender.Send(now, []byte{1}, toReceiver)
		} else {
			sender.Send(now, []byte{1}, func([]byte) {})
		}
	}
	assert.Equal(t, packets, arrived)
}

func TestAsksDrawNoStalePacketsAndFewCopies(t *testing.T) {
	var sender lane.Lane
	written := 0
	count := func([]byte) { written++ }
	all := []byte{1, 0, 0xff}
	sender.Send(epoch, []byte{1}, count)
	sender.Receive(epoch+lane.Fresh, lane.Ask, all, count)
	assert.Equal(t, 1, written)
	for range 100 {
		sender.Receive(epoch, lane.Ask, all, count)
	}
	assert.Equal(t, 5, written)
}
