package transport

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPayloadsArriveAtMostOnceAndAcksAreTrue(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n, p, s := connected(t)
		n.loss = rapid.Float64Range(0, 0.5).Draw(rt, "loss")
		n.duplication = rapid.Float64Range(0, 0.5).Draw(rt, "duplication")
		n.jitter = tick * time.Duration(rapid.IntRange(0, 20).Draw(rt, "jitter"))
		var seqs []uint64
		for _, burst := range rapid.SliceOfN(rapid.IntRange(0, 32), 1, 30).Draw(rt, "bursts") {
			for range burst {
				seq, _ := s.conn.Send(n.now, []byte(strconv.Itoa(len(seqs))), &n.server)
				seqs = append(seqs, seq)
			}
			n.run(3 * tick)
			p.say("input")
		}
		n.run(time.Second)

		arrivals := map[string]int{}
		for _, text := range p.got {
			arrivals[text]++
		}
		for i, seq := range seqs {
			count := arrivals[strconv.Itoa(i)]
			if count > 1 || s.conn.Acked(seq) && (count == 0 || seq > s.conn.NewestAcked()) {
				rt.Fatalf("packet %d arrived %d times, acked: %v", seq, count, s.conn.Acked(seq))
			}
		}
	})
}

func TestOneAckCoversExactlyWhatWasAcceptedOf64(t *testing.T) {
	n, p, s := connected(t)
	for range 40 { // around the history twice, at many alignments
		want := map[uint64]bool{}
		var newest uint64
		for range window {
			datagram := sealed(n.now, s.conn, "state")
			seq := s.conn.outbox.sent
			fate := n.dice.IntN(4)
			if fate > 0 {
				p.Receive(n.now, datagram, p)
			}
			if fate != 1 {
				p.Conn().Acknowledge(seq) // which must not take for a lost packet
			}
			if want[seq] = fate > 1; want[seq] {
				newest = seq
			}
		}
		n.toServer(p.addr, sealed(n.now, p.Conn(), ""))
		for seq, accepted := range want {
			require.Equal(t, accepted, s.conn.Acked(seq), "packet %d", seq)
		}
		require.Equal(t, newest, s.conn.NewestAcked())
		sealed(n.now, s.conn, "lost")
	}
}

func TestAckedRemembers1024Packets(t *testing.T) {
	n, p, s := connected(t)
	n.toPlayer(p, sealed(n.now, s.conn, "first"))
	n.toServer(p.addr, sealed(n.now, p.Conn(), ""))
	assert.False(t, s.conn.Acked(0))
	for range 1023 {
		sealed(n.now, s.conn, "lost")
	}
	assert.True(t, s.conn.Acked(1))
	assert.False(t, s.conn.Acked(1025), "not yet sent")
	for range 2000 {
		sealed(n.now, s.conn, "lost")
		n.listener.Receive(n.now, p.addr, sealed(n.now, p.Conn(), ""), &n.server)
		require.False(t, s.conn.Acked(s.conn.outbox.sent-1023), "a repeated old ack must not land on a newer packet")
	}
}

func TestAckOfAPacketNeverSentIsIgnoredAndCounted(t *testing.T) {
	for _, claimed := range []uint64{2, 100, 40_000} {
		n, p, s := connected(t)
		sealed(n.now, s.conn, "lost")
		p.Conn().inbox.newest = claimed
		n.toServer(p.addr, sealed(n.now, p.Conn(), "lie"))
		assert.Equal(t, Drops{DropFalseAck: 1}, *n.listener.Drops())
		assert.Zero(t, s.conn.NewestAcked())
		assert.False(t, s.conn.Acked(1))
		assert.Zero(t, s.conn.RTT())
	}
}

func TestNumbersOutgrowTheirBitsOnTheWire(t *testing.T) {
	for _, start := range []uint64{0, 1<<16 - 2, 1<<32 - 2} {
		for _, lost := range []int{0, narrowReach - 2, 1 << 15, 1 << 16} {
			n, p, s := connected(t)
			s.conn.outbox.sent, s.conn.outbox.reported, p.Conn().inbox.newest = start, start, start
			var out sink
			for range lost {
				s.conn.Send(n.now, nil, &out)
			}
			n.toServer(p.addr, sealed(n.now, p.Conn(), ""))
			require.LessOrEqual(t, s.conn.NewestAcked(), start)
			for range window + 1 {
				seq, _ := s.conn.Send(n.now, []byte("x"), &out)
				n.toPlayer(p, out.last)
				n.toServer(p.addr, sealed(n.now, p.Conn(), ""))
				require.Equal(t, seq, s.conn.NewestAcked(), "from %d, after losing %d", start, lost)
			}
			assert.Len(t, sealed(n.now, p.Conn(), ""), 26, "numbers are narrow again")
		}
	}
}

func TestRTTExcludesTheHold(t *testing.T) {
	n, p, s := connected(t)
	exchange := func(oneWay, hold time.Duration) {
		datagram := sealed(n.now, s.conn, "state")
		n.now += oneWay
		n.toPlayer(p, datagram)
		n.now += hold
		datagram = sealed(n.now, p.Conn(), "input")
		n.now += oneWay
		n.toServer(p.addr, datagram)
	}
	exchange(20*time.Millisecond, 333*time.Millisecond)
	assert.InDelta(t, 40*time.Millisecond, s.conn.RTT(), float64(holdUnit))
	exchange(time.Second, 3*time.Second)
	assert.InDelta(t, 40*time.Millisecond, s.conn.LatestRTT(), float64(holdUnit), "a hold too long to state gives no sample")
	exchange(60*time.Millisecond, 0)
	assert.Equal(t, 120*time.Millisecond, s.conn.LatestRTT())
	assert.InDelta(t, 50*time.Millisecond, s.conn.RTT(), float64(holdUnit))
}

func TestOverhead(t *testing.T) {
	n, p, s := connected(t)
	n.run(time.Second)
	assert.Len(t, sealed(n.now, s.conn, "x"), 1+7+tagSize)
	assert.Len(t, sealed(n.now, p.Conn(), "x"), 1+10+tagSize)

	worst := p.Conn()
	worst.outbox.sent += narrowReach
	worst.inbox.accepted, worst.inbox.wide = 0, true
	longest := strings.Repeat("x", MaxPayload)
	datagram := sealed(n.now, worst, longest)
	assert.Len(t, datagram, MaxDatagram-24)
	n.toServer(p.addr, datagram)
	assert.Equal(t, []string{longest}, s.got)
	assert.Panics(t, func() { sealed(n.now, worst, longest+"x") })
}
