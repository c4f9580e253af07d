//go:build !linux || purego

package netio

import (
	"net/netip"

	"github.com/tickwire/tickwire/netio/internal/kernel"
)

const (
	batched = false // gnet reads every datagram
	inSlots = 4096  // 80 ms of a flood of 50,000 a second
)

// socket sends one datagram a system call.
type socket struct {
	fd            handle
	ipv4          bool
	receiveBuffer int
	to4           sockaddr4
	to6           sockaddr6
}

func newSocket(fd handle, bound netip.AddrPort, receiveBytes int, _ *counters) (*socket, error) {
	granted, err := raiseBuffers(fd, receiveBytes)
	return &socket{fd: fd, ipv4: bound.Addr().Is4(), receiveBuffer: granted}, err
}

// capacity is how many datagrams can wait for a drain.
func (*socket) capacity() int { return inSlots }

// receive has nothing to add to what gnet has put in the ring.
func (*socket) receive(*ring) (more bool) { return false }

// send tries every queued datagram and returns what the kernel took.
func (s *socket) send(out *ring) (datagrams, bytes int) {
	for i := range out.waiting() {
		slot := out.queued(i)
		if to := s.sockaddr(slot.peer); to != nil && sendTo(s.fd, slot.datagram(), to) == nil {
			datagrams++
			bytes += slot.size
		}
	}
	return datagrams, bytes
}

// sockaddr returns nil for a peer that the socket's family cannot reach.
func (s *socket) sockaddr(peer netip.AddrPort) sockaddr {
	switch addr := peer.Addr().Unmap(); {
	case !s.ipv4:
		s.to6 = sockaddr6{Port: int(peer.Port()), Addr: addr.As16(), ZoneId: kernel.ScopeOf(addr)}
		return &s.to6
	case addr.Is4():
		s.to4 = sockaddr4{Port: int(peer.Port()), Addr: addr.As4()}
		return &s.to4
	default:
		return nil
	}
}
