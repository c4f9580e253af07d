//go:build linux && !purego

package netio

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestRunsArriveAsTheDatagramsThatWereSent(t *testing.T) {
	sizes := slices.Concat([]int{900, 900, 900, 20, 20, 900, 901, 0, 0, 5, 0}, slices.Repeat([]int{MaxDatagram}, 60))
	for name, spoil := range map[string]func(*socket) error{
		"offloaded":   func(*socket) error { return nil },
		"unsupported": func(s *socket) error { s.longestRun = 1; return nil },
		// The kernel cuts no run without checksums.
		"refused": func(s *socket) error { return unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_NO_CHECK, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Listen("127.0.0.1:0", Config{})
			require.NoError(t, err)
			defer func() { assert.NoError(t, s.Close()) }()
			require.NoError(t, spoil(s.socket))
			peers := []*net.UDPConn{receiver(t), receiver(t)}
			total := 0
			for _, peer := range peers {
				for i, size := range sizes {
					s.Send(peerAddress(peer.LocalAddr()), bytes.Repeat([]byte{byte(i)}, size))
					total += size
				}
				for range 2 { // a run that an IPv4 socket cannot send
					s.Send(netip.MustParseAddrPort("[::1]:9"), []byte("lost"))
				}
			}
			s.flush()

			buffer := make([]byte, maxRunBytes)
			for _, peer := range peers {
				for i, size := range sizes {
					n, err := peer.Read(buffer)
					require.NoError(t, err)
					require.Equal(t, bytes.Repeat([]byte{byte(i)}, size), buffer[:n])
				}
			}
			stats := s.Stats()
			assert.Equal(t, []uint64{uint64(2 * len(sizes)), uint64(total), 4}, []uint64{stats.DatagramsOut, stats.BytesOut, stats.SendErrors})
		})
	}
}

func TestARunCrossesTheKernelAsOne(t *testing.T) {
	s, err := Listen("127.0.0.1:0", Config{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	peer := receiver(t)
	raw, err := peer.SyscallConn()
	require.NoError(t, err)
	require.NoError(t, raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_UDP, unix.UDP_GRO, 1) }))
	if err != nil {
		t.Skip("this kernel cannot deliver a run uncut:", err)
	}
	for _, size := range []int{700, 700, 30, 700} {
		s.Send(peerAddress(peer.LocalAddr()), make([]byte, size))
	}
	s.flush()
	n, err := peer.Read(make([]byte, maxRunBytes))
	require.NoError(t, err)
	assert.Equal(t, 700+700+30, n)
}

func receiver(t *testing.T) *net.UDPConn {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, conn.Close()) })
	require.NoError(t, conn.SetReadBuffer(1<<20))
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	return conn
}
