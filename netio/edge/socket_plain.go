//go:build !linux || purego

package edge

import (
	"errors"
	"net"
	"net/netip"
)

// batches is empty: each datagram takes a system call.
type batches struct{} //nolint:unused // Only batched sockets keep anything in it.

func (*socket) prepare() error { return nil }

// serve passes on what arrives, until the socket is closed.
func (s *socket) serve(receive func([]datagram)) error {
	batch := make([]datagram, 1)
	for {
		size, from, err := s.conn.ReadFromUDPAddrPort(batch[0].room[:])
		if errors.Is(err, net.ErrClosed) {
			return err
		}
		if err == nil { // other errors concern one datagram
			batch[0].peer, batch[0].size = unmap(from), size
			receive(batch)
		}
	}
}

func (s *socket) send(to netip.AddrPort, data []byte) {
	if _, err := s.conn.WriteToUDPAddrPort(data, to); err != nil {
		s.sendErrors++
	}
}

func (*socket) flush() {}
