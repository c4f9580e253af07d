//go:build linux && !purego

package netio

import (
	"encoding/binary"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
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
}

// message is what one header points to.
type message struct {
	payload unix.Iovec
	peer    sockaddr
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
	return &socket{fd: fd, ipv4: bound.Addr().Is4(), receiveBuffer: granted, counters: c}, err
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
	received := s.transfer(unix.SYS_RECVMMSG, s.headers[:free])

	// The kernel stamps by the wall clock, which can step, so only ages carry over.
	wall, now := time.Now().UnixNano(), Now()
	for i := range received {
		slot, message := in.vacant(i), &s.messages[i]
		slot.size, slot.peer, slot.arrived = int(s.headers[i].Len), message.peer.get(), now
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

// send tries every queued datagram and returns what the kernel took.
func (s *socket) send(out *ring) (datagrams, bytes int) {
	queued := out.waiting()
	for i := range queued {
		slot := out.queued(i)
		s.prepare(i, slot, slot.size)
		s.messages[i].peer.set(slot.peer, s.ipv4)
	}
	for rest := s.headers[:queued]; len(rest) > 0; {
		sent := s.transfer(unix.SYS_SENDMMSG, rest)
		datagrams += sent
		for i := range sent {
			bytes += int(rest[i].Len)
		}
		// A batch stops at the first failure, which recurs alone and is passed over.
		rest = rest[max(sent, 1):]
	}
	return datagrams, bytes
}

// prepare points header i at the first size bytes of a slot.
func (s *socket) prepare(i int, slot *slot, size int) *unix.Msghdr {
	message, header := &s.messages[i], &s.headers[i].Hdr
	message.payload.Base = &slot.bytes[0]
	message.payload.SetLen(size)
	*header = unix.Msghdr{Name: &message.peer[0], Namelen: unix.SizeofSockaddrInet6, Iov: &message.payload, Iovlen: 1}
	return header
}

// transfer calls recvmmsg or sendmmsg and returns how many datagrams moved.
// Neither blocks, so the call is raw: telling the scheduler would wake its
// monitor thread every tick.
func (s *socket) transfer(call uintptr, headers []unix.Mmsghdr) int {
	moved, _, errno := unix.RawSyscall6(call, uintptr(s.fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(headers))), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(moved)
}

// sockaddr is a sockaddr_in6 (family, port, flow, address, scope) or the
// shorter sockaddr_in (family, port, address).
type sockaddr [unix.SizeofSockaddrInet6]byte

func (sa *sockaddr) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(sa[2:])
	if binary.NativeEndian.Uint16(sa[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(sa[4:])), port)
	}
	return netip.AddrPortFrom(withScope(netip.AddrFrom16([16]byte(sa[8:])), binary.NativeEndian.Uint32(sa[24:])), port)
}

// set writes peer in the socket's family. If an IPv4 socket is given an IPv6
// peer, the kernel refuses it.
func (sa *sockaddr) set(peer netip.AddrPort, ipv4 bool) {
	*sa = sockaddr{}
	binary.BigEndian.PutUint16(sa[2:], peer.Port())
	addr := peer.Addr().Unmap()
	if ipv4 && addr.Is4() {
		binary.NativeEndian.PutUint16(sa[:], unix.AF_INET)
		*(*[4]byte)(sa[4:]) = addr.As4()
		return
	}
	binary.NativeEndian.PutUint16(sa[:], unix.AF_INET6)
	*(*[16]byte)(sa[8:]) = addr.As16()
	binary.NativeEndian.PutUint32(sa[24:], scopeOf(addr))
}
