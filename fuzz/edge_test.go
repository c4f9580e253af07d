package fuzz

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/edge/hop"
)

var edgeSecret = edge.Secret{1}

// addEdgeSeeds adds a datagram of each kind and of each size that some kind has.
func addEdgeSeeds(f *testing.F) {
	for _, kind := range []byte{0x60, 0x61, 0x62, 0x63, 0x64, 0x65, 0x70, 0x71, 0x72, 0x73, 0x74, 0x75, 0x80, 0x81, 0x82, 0x83, 0x84} {
		for _, size := range []int{5, 6, 8, 9, 21, 28, 60} {
			f.Add(append([]byte{kind}, make([]byte, size-1)...))
		}
	}
}

// FuzzEdgeClient plays an edge that knows the flow's tag, and sends datagrams parted by 0xfe.
func FuzzEdgeClient(f *testing.F) {
	addEdgeSeeds(f)
	f.Add([]byte("\x81....\xfe\x82....\x05\x00a\xfe\x83....\x03\x00b\xfe\x84....\x02\x00\xff\xfe\x65...."))
	f.Fuzz(func(t *testing.T, script []byte) {
		var tag [4]byte
		write := func(datagram []byte) {
			require.LessOrEqual(t, len(datagram), hop.MaxDatagram)
			tag = [4]byte(datagram[1:])
		}
		client, now := hop.NewClient([]byte("ticket")), time.Hour
		for datagram := range bytes.SplitSeq(bytes.Clone(script), []byte{0xfe}) {
			now += 7 * time.Millisecond
			client.Send(now, datagram, write)
			client.Update(now, write)
			if nonce, ok := hop.Pong(datagram); ok {
				require.Equal(t, datagram[1:], hop.Ping(nonce)[1:])
			}
			copy(datagram[min(1, len(datagram)):], tag[:])
			if packet, ok := client.Receive(now, datagram, write); ok {
				require.Equal(t, datagram[7:], packet)
				_, again := client.Receive(now, datagram, write)
				require.False(t, again)
			}
		}
	})
}

// muteSocket fails its test if anything is sent.
type muteSocket struct{ *testing.T }

func (muteSocket) Buffer() []byte                { return nil }
func (s muteSocket) Send(netip.AddrPort, []byte) { s.Error("a stranger got through") }

func FuzzEdgeGate(f *testing.F) {
	addEdgeSeeds(f)
	f.Fuzz(func(t *testing.T, datagram []byte) {
		gate, before := edge.NewGate(edgeSecret, muteSocket{t}), bytes.Clone(datagram)
		gate.Receive(time.Hour, netip.MustParseAddrPort("192.0.2.1:7000"), datagram, muteSocket{t}.Send)
		gate.Update(time.Hour)
		require.Equal(t, before, datagram, "the host may be next to read it")
	})
}

// FuzzEdgeRelay sends to a real relay, as a stranger with no ticket.
func FuzzEdgeRelay(f *testing.F) {
	addEdgeSeeds(f)
	f.Fuzz(func(t *testing.T, datagram []byte) {
		relay, err := edge.Listen(edge.Config{
			UDP: "127.0.0.1:0", Secret: edgeSecret, MaxFlows: 1,
			Resolve: func(context.Context, string) ([]netip.AddrPort, error) { return nil, nil },
		})
		require.NoError(t, err)
		done := make(chan error)
		go func() { done <- relay.Run(t.Context()) }()
		conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(relay.Addr()))
		require.NoError(t, err)
		defer func() { require.Equal(t, []error{nil, nil, nil}, []error{conn.Close(), relay.Close(), <-done}) }()
		require.NoError(t, conn.SetDeadline(time.Now().Add(10*time.Second)))

		// The answer to a ping marks the end of the answers to the datagram.
		last := hop.Ping(0x5eed)
		if datagram = datagram[:min(len(datagram), 2*hop.MaxDatagram)]; slices.Equal(datagram, last) {
			return
		}
		for _, sent := range [][]byte{datagram, last} {
			_, err = conn.Write(sent)
			require.NoError(t, err)
		}
		answered := 0
		for buffer := make([]byte, hop.MaxDatagram); ; {
			n, err := conn.Read(buffer)
			require.NoError(t, err)
			if nonce, _ := hop.Pong(buffer[:n]); nonce == 0x5eed {
				break
			}
			answered += n
		}
		require.LessOrEqual(t, answered, len(datagram))
		require.Zero(t, relay.Stats().Flows)
	})
}
