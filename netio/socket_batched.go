//go:build linux && !purego

package netio

import (
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/netio/internal/kernel"
)

const (
	batched = true      // the server holds gnet's loop and reads for itself
	inSlots = batchSize // the rest waits in the kernel

	// kernelBytesPerDatagram is what a full datagram takes of the receive buffer.
	kernelBytesPerDatagram = 2304
)

// socket moves batches of datagrams between the kernel and the rings.
type socket struct {
	fd            handle
	ipv4          bool
	receiveBuffer int
	counters      *counters
	kernelDrops   uint32 // as last reported; it wraps

	headers  [batchSize]unix.Mmsghdr
	messages [batchSize]message
	payloads [batchSize]unix.Iovec

	longestRun int // 1 if the kernel has no segmentation offload
	runs       [batchSize]unix.Mmsghdr
	segments   [batchSize]segmentation
}

// message is what one header points to.
type message struct {
	peer    kernel.Sockaddr
	control control
}

// control is laid out as the kernel writes it. The count of drops is left out
// while it is zero.
type control struct {
	_       unix.Cmsghdr
	arrived unix.Timespec
	_       unix.Cmsghdr
	drops   uint32
}

func newSocket(fd handle, bound netip.AddrPort, receiveBytes int, c *counters) (*socket, error) {
	for _, option := range []int{unix.SO_TIMESTAMPNS, unix.SO_RXQ_OVFL} {
		if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, 1); err != nil {
			return nil, os.NewSyscallError("setsockopt", err)
		}
	}
	granted, err := raiseBuffers(fd, receiveBytes)
	return &socket{fd: fd, ipv4: bound.Addr().Is4(), receiveBuffer: granted, counters: c, longestRun: longestRun(fd)}, err
}

// capacity is how many datagrams can wait for a drain.
func (s *socket) capacity() int { return s.receiveBuffer / kernelBytesPerDatagram }

// receive fills the ring's free slots, and reports whether more may be waiting.
func (s *socket) receive(in *ring) (more bool) {
	free := in.free()
	for i := range free {
		header := s.prepare(i, in.vacant(i), slotBytes)
		header.Control = (*byte)(unsafe.Pointer(&s.messages[i].control))
		header.SetControllen(int(unsafe.Sizeof(control{})))
	}
	received := kernel.Transfer(unix.SYS_RECVMMSG, uintptr(s.fd), s.headers[:free])

	// The kernel stamps by the wall clock, which can step, so only ages carry over.
	wall, now := time.Now().UnixNano(), Now()
	for i := range received {
		slot, message := in.vacant(i), &s.messages[i]
		slot.size, slot.peer, slot.arrived = int(s.headers[i].Len), message.peer.Get(), now
		written := uintptr(s.headers[i].Hdr.Controllen)
		if written > unsafe.Offsetof(message.control.arrived) {
			slot.arrived -= time.Duration(max(wall-message.control.arrived.Nano(), 0))
		}
		if written > unsafe.Offsetof(message.control.drops) && message.control.drops != s.kernelDrops {
			s.counters.droppedByKernel.Add(int64(message.control.drops - s.kernelDrops))
			s.kernelDrops = message.control.drops
		}
	}
	in.commit(received)
	return received == free
}

// prepare points header i at the first size bytes of a slot.
func (s *socket) prepare(i int, slot *slot, size int) *unix.Msghdr {
	s.payloads[i].Base = &slot.bytes[0]
	s.payloads[i].SetLen(size)
	header := &s.headers[i].Hdr
	*header = unix.Msghdr{Name: &s.messages[i].peer[0], Namelen: unix.SizeofSockaddrInet6, Iov: &s.payloads[i], Iovlen: 1}
	return header
}
