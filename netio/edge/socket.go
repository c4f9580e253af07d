package edge

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/tickwire/tickwire/netio"
)

const socketBufferBytes = 4 << 20

type datagram struct {
	peer netip.AddrPort
	size int
	room [netio.MaxDatagram + 1]byte // so that an oversize datagram shows as one
}

func (d *datagram) data() []byte { return d.room[:d.size] }

// socket is a UDP port that passes datagrams on as soon as they come, where a
// [netio.Server] would hold them for its tick.
type socket struct {
	conn       *net.UDPConn
	sendErrors uint64
	batches    //nolint:unused,nolintlint // It is empty where sockets take one datagram at a time.
}

func listenUDP(addr string) (*socket, error) {
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("listen udp %q: %w", addr, err)
	}
	conn, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	// A system that refuses these keeps its defaults, which only absorb less of a burst.
	_, _ = conn.SetReadBuffer(socketBufferBytes), conn.SetWriteBuffer(socketBufferBytes)
	s := &socket{conn: conn}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, nil
}

func (s *socket) addr() netip.AddrPort { return unmap(s.conn.LocalAddr().(*net.UDPAddr).AddrPort()) }
