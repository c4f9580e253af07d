//go:build linux

package benchmarks

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/edge/hop"
)

const (
	edgeFlows       = 1000
	edgeSessionSize = 100
	edgeWarmUp      = 1500 // ticks, of a millisecond
	edgeTicks       = 5000
	edgeRun         = (edgeWarmUp + edgeTicks + 200) * time.Millisecond
)

// BenchmarkEdge measures the one-way delay of 1,000 flows, each with 30 packets
// a second up and 20 down, without a relay and then through one. Clients send
// evenly spread, and each session of 100 is sent its snapshots in one burst.
// Arrival times come from the kernel.
func BenchmarkEdge(b *testing.B) {
	var direct, relayed edgeDelays
	for b.Loop() {
		runEdgeLoad(b, &direct, false)
		runEdgeLoad(b, &relayed, true)
	}
	b.ReportMetric(0, "ns/op")
	for way, name := range []string{"up", "down"} {
		for _, percent := range []int{50, 99} {
			added := relayed.percentile(way, percent) - direct.percentile(way, percent)
			b.ReportMetric(float64(added.Microseconds()), fmt.Sprintf("%s-p%d-added-µs", name, percent))
		}
	}
	b.ReportMetric(100*float64(relayed.sent-len(relayed.ways[0])-len(relayed.ways[1]))/float64(relayed.sent), "lost-%")
	b.ReportMetric(float64(relayed.cpu-direct.cpu)/float64(time.Duration(b.N)*edgeRun), "cores-added")
	b.ReportMetric(float64(relayed.sent)/float64(b.N)/(edgeTicks/1000), "packets/s")
}

type edgeDelays struct {
	sent int
	cpu  time.Duration
	ways [2][]time.Duration // up and down
}

func (d *edgeDelays) percentile(way, percent int) time.Duration {
	slices.Sort(d.ways[way])
	return d.ways[way][len(d.ways[way])*percent/100]
}

// edgeLoad is the server and all the clients, on one goroutine, which leaves a core to the relay.
type edgeLoad struct {
	delays  *edgeDelays
	gate    *edge.Gate
	clients []*edgeClient
	ticks   int
	stop    func()

	packet, buffer [hop.MaxDatagram]byte
}

type edgeClient struct {
	socket int
	hop    *hop.Client // nil without a relay
	write  func([]byte)
	seenAs netip.AddrPort
}

func runEdgeLoad(b *testing.B, delays *edgeDelays, throughRelay bool) {
	secret := edge.Secret{1}
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	server, err := netio.Listen("127.0.0.1:0", netio.Config{TickRate: 1000})
	require.NoError(b, err)
	defer func() { require.NoError(b, server.Close()) }()
	target := server.Addr()
	if throughRelay {
		relay, err := edge.Listen(edge.Config{
			UDP: "127.0.0.1:0", Secret: secret,
			Resolve: func(context.Context, string) ([]netip.AddrPort, error) { return []netip.AddrPort{server.Addr()}, nil },
		})
		require.NoError(b, err)
		done := make(chan error)
		go func() { done <- relay.Run(ctx) }()
		defer func() { stop(); require.NoError(b, <-done) }()
		target = relay.Addr()
	}

	load := &edgeLoad{delays: delays, gate: edge.NewGate(secret, server), stop: stop}
	for way := range delays.ways {
		delays.ways[way] = slices.Grow(delays.ways[way], 30*edgeTicks)
	}
	for i := range edgeFlows {
		c := &edgeClient{socket: dialStamped(b, i, target)}
		defer unix.Close(c.socket) //nolint:errcheck // Nothing is left to send.
		c.write = func(datagram []byte) { _, _ = unix.Write(c.socket, datagram) }
		if throughRelay {
			c.hop = hop.NewClient(edge.Ticket(secret, fmt.Sprint("eu/", i/edgeSessionSize), time.Now().Add(time.Hour)))
		}
		load.clients = append(load.clients, c)
	}
	var before, after unix.Rusage
	require.NoError(b, unix.Getrusage(unix.RUSAGE_SELF, &before))
	require.NoError(b, server.Run(ctx, load))
	require.NoError(b, unix.Getrusage(unix.RUSAGE_SELF, &after))
	delays.cpu += time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

// dialStamped returns a socket with a loopback address of its own, which stays out of the runtime's poller.
func dialStamped(b *testing.B, i int, to netip.AddrPort) int {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	require.NoError(b, err)
	require.NoError(b, unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1))
	require.NoError(b, unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 1, byte(i >> 8), byte(i)}}))
	require.NoError(b, unix.Connect(fd, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}))
	return fd
}

// stamp returns a packet that holds its client and, if it is to be measured, the time.
func (l *edgeLoad) stamp(client, size int) []byte {
	var now time.Duration
	if l.ticks >= edgeWarmUp && l.ticks < edgeWarmUp+edgeTicks {
		now = netio.Now()
		l.delays.sent++
	}
	packet := binary.LittleEndian.AppendUint64(append(l.packet[:0], 0x80), uint64(now))
	return binary.LittleEndian.AppendUint16(packet, uint16(client))[:size]
}

func (l *edgeLoad) note(way int, arrived time.Duration, packet []byte) {
	if sent := time.Duration(binary.LittleEndian.Uint64(packet[1:])); sent != 0 {
		l.delays.ways[way] = append(l.delays.ways[way], arrived-sent)
	}
}

func (l *edgeLoad) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	deliver := func(from netip.AddrPort, packet []byte) {
		l.clients[binary.LittleEndian.Uint16(packet[9:])].seenAs = from
		l.note(0, arrived, packet)
	}
	if !l.gate.Receive(arrived, from, datagram, deliver) {
		deliver(from, datagram)
	}
}

func (l *edgeLoad) Tick(now time.Duration) {
	for turn := 30 * l.ticks; turn < 30*(l.ticks+1); turn++ {
		c := l.clients[turn%edgeFlows]
		l.read(c)
		if packet := l.stamp(turn%edgeFlows, 45); c.hop != nil {
			c.hop.Send(now, packet, c.write)
		} else {
			c.write(packet)
		}
	}
	if l.ticks%5 == 0 {
		first := l.ticks / 5 * edgeSessionSize % edgeFlows
		for i, c := range l.clients[first:][:edgeSessionSize] {
			if c.seenAs.IsValid() {
				l.gate.Send(c.seenAs, l.stamp(first+i, 330))
			}
		}
	}
	l.gate.Update(now)
	if l.ticks++; l.ticks > int(edgeRun.Milliseconds()) {
		l.stop()
	}
}

func (l *edgeLoad) read(c *edgeClient) {
	for {
		var control struct {
			_       unix.Cmsghdr
			arrived unix.Timespec
		}
		payload := unix.Iovec{Base: &l.buffer[0], Len: hop.MaxDatagram}
		header := unix.Msghdr{Iov: &payload, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&control))}
		header.SetControllen(int(unsafe.Sizeof(control)))
		size, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(c.socket), uintptr(unsafe.Pointer(&header)), 0)
		if errno != 0 {
			return
		}
		arrived := netio.Now() - time.Since(time.Unix(control.arrived.Unix()))
		packet, ok := l.buffer[:size], true
		if c.hop != nil {
			packet, ok = c.hop.Receive(arrived, packet, c.write)
		}
		if ok {
			l.note(1, arrived, packet)
		}
	}
}
