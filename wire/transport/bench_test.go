package transport

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// exchange returns a function that sends a snapshot down and an input up, and updates both ends.
func exchange(tb testing.TB) (func(), *seat) {
	n, p, s := connected(tb)
	n.discard = true
	var wire sink
	snapshot, input := make([]byte, 330), make([]byte, 20)
	return func() {
		n.now += tick
		s.conn.Send(n.now, snapshot, &wire)
		packet, _ := p.Receive(n.now, wire.last, &wire)
		p.Conn().Acknowledge(packet.Seq)
		p.Conn().Send(n.now, input, &wire)
		n.listener.Receive(n.now, p.addr, wire.last, &wire)
		n.listener.Update(n.now, &wire)
		p.Update(n.now, &wire)
	}, s
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	step, s := exchange(t)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for range 1000 {
			step()
		}
	}))
	assert.EqualValues(t, 11_000, s.conn.NewestAcked())
}

func crowd(b *testing.B, players int) *network {
	n := newNetwork(b, Config{Timeout: maxTimeout})
	for i := range players {
		n.dial(n.mint(strconv.Itoa(i)))
	}
	n.run(time.Second / 2)
	require.Len(b, n.seats, players)
	return n
}

func BenchmarkSeal100Snapshots(b *testing.B) {
	n := crowd(b, 100)
	var out sink
	snapshot := make([]byte, 330)
	b.ReportAllocs()
	for b.Loop() {
		for _, s := range n.seats {
			s.conn.Send(n.now, snapshot, &out)
		}
	}
}

func BenchmarkExchange(b *testing.B) {
	step, _ := exchange(b)
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
}

// BenchmarkUpdate1000 is the mean of 60 Hz ticks on connections that need no keep-alive.
func BenchmarkUpdate1000(b *testing.B) {
	n := crowd(b, 1000)
	for _, s := range n.seats {
		s.conn.lastSent, s.conn.lastHeard = 2*testEpoch, 2*testEpoch
	}
	b.ReportAllocs()
	for b.Loop() {
		n.now += time.Second / 60
		n.listener.Update(n.now, &n.server)
	}
}

// BenchmarkFlood includes making each datagram, which for authentic ones is a seal.
func BenchmarkFlood(b *testing.B) {
	for _, f := range floods {
		b.Run(f.name, func(b *testing.B) {
			n, p, _ := connected(b)
			next := f.start(n, p, new(sink))
			b.ReportAllocs()
			for b.Loop() {
				next()
			}
		})
	}
}

// BenchmarkCipher100Snapshots is the floor under BenchmarkSeal100Snapshots: AES-GCM alone.
func BenchmarkCipher100Snapshots(b *testing.B) {
	n := crowd(b, 100)
	buffer, snapshot := make([]byte, 7, MaxDatagram), make([]byte, 330)
	for b.Loop() {
		for _, s := range n.seats {
			s.conn.sealer.Seal(buffer, s.conn.iv[:], snapshot, buffer)
		}
	}
}
