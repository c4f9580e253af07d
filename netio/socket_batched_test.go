//go:build linux && !purego

package netio

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reflector answers every datagram.
type reflector struct{ *Server }

func (r reflector) Receive(_ time.Duration, from netip.AddrPort, datagram []byte) {
	r.Send(from, append(r.Buffer(), datagram...))
}

func (reflector) Tick(time.Duration) {}

// heldLoop returns a loop to step by hand, which has taken its socket over from
// gnet, and a function that sends to it.
func heldLoop(t testing.TB, config Config) (l *loop, send func(datagrams int)) {
	t.Helper()
	s, err := Listen("127.0.0.1:0", config)
	require.NoError(t, err)
	client, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(s.Addr()))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, client.Close())
		assert.NoError(t, s.Close())
	})
	datagram := make([]byte, 60)
	send = func(datagrams int) {
		for range datagrams {
			if _, err := client.Write(datagram); err != nil {
				t.Fatal(err)
			}
		}
	}
	send(1)
	require.Eventually(t, s.front.held.Load, 10*time.Second, time.Millisecond)
	l = newLoop(s, reflector{s})
	l.drainAtLeast(t, 1)
	return l, send
}

func (l *loop) drainAtLeast(t testing.TB, datagrams int) {
	for deadline := Now() + 10*time.Second; datagrams > 0; datagrams -= l.drain(0, drainGrace) {
		if Now() > deadline {
			t.Fatal(datagrams, "datagrams never came")
		}
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	l, send := heldLoop(t, Config{TickRate: 1000})
	alarm, err := newAlarm()
	require.NoError(t, err)
	defer alarm.close()
	assert.Zero(t, testing.AllocsPerRun(50, func() {
		send(100)
		err = alarm.sleep(time.Millisecond)
		l.drainAtLeast(t, 100)
		l.tickIfDue()
	}))
	assert.NoError(t, err)
}

func TestKernelDropsAreCounted(t *testing.T) {
	l, send := heldLoop(t, Config{ReceiveBuffer: 4096})
	send(100)
	sent := uint64(101)
	require.Eventually(t, func() bool {
		send(1) // carries the count
		sent++
		l.drain(0, drainGrace)
		return l.Stats().DatagramsIn+l.Stats().DroppedByKernel == sent
	}, 10*time.Second, time.Millisecond)
	assert.Greater(t, l.Stats().DroppedByKernel, uint64(50))
}

func TestQuietSocketGoesBackToGnet(t *testing.T) {
	l, send := heldLoop(t, Config{})
	l.lastArrival -= 2 * quietAfter
	l.drain(0, drainGrace)
	require.False(t, l.front.held.Load())

	send(100)
	l.drainAtLeast(t, 100)
	assert.True(t, l.front.held.Load())
}

// BenchmarkEcho is the server's cost of receiving and answering a batch.
func BenchmarkEcho(b *testing.B) {
	l, send := heldLoop(b, Config{})
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		send(batchSize)
		b.StartTimer()
		l.drainAtLeast(b, batchSize)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchSize), "ns/datagram")
}
