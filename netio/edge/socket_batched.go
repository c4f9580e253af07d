//go:build linux && !purego

package edge

import (
	"encoding/binary"
	"net/netip"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const batchSize = 32

// batches moves datagrams with recvmmsg and sendmmsg, without allocating.
type batches struct {
	raw      syscall.RawConn
	ipv4     bool
	in, out  batch
	queued   int
	transmit func(fd uintptr) // sendQueued, bound once
}

type batch struct {
	headers   [batchSize]unix.Mmsghdr
	payloads  [batchSize]unix.Iovec
	names     [batchSize][unix.SizeofSockaddrInet6]byte
	datagrams [batchSize]datagram
}

func (s *socket) prepare() (err error) {
	for _, b := range []*batch{&s.in, &s.out} {
		for i := range batchSize {
			b.payloads[i].Base = &b.datagrams[i].room[0]
			b.payloads[i].SetLen(len(b.datagrams[i].room))
			b.headers[i].Hdr = unix.Msghdr{Name: &b.names[i][0], Namelen: unix.SizeofSockaddrInet6, Iov: &b.payloads[i], Iovlen: 1}
		}
	}
	s.ipv4, s.transmit = s.addr().Addr().Is4(), s.sendQueued
	s.raw, err = s.conn.SyscallConn()
	return err
}

// serve passes on what arrives, until the socket is closed.
func (s *socket) serve(receive func([]datagram)) error {
	var received int
	read := func(fd uintptr) bool {
		received = transfer(unix.SYS_RECVMMSG, fd, s.in.headers[:])
		return received > 0
	}
	for {
		if err := s.raw.Read(read); err != nil {
			return err
		}
		for i := range received {
			s.in.datagrams[i].peer, s.in.datagrams[i].size = peerNamed(s.in.names[i][:]), int(s.in.headers[i].Len)
		}
		receive(s.in.datagrams[:received])
	}
}

// send queues a copy of a datagram until the next flush.
func (s *socket) send(to netip.AddrPort, data []byte) {
	s.out.payloads[s.queued].SetLen(copy(s.out.datagrams[s.queued].room[:], data))
	s.name(s.out.names[s.queued][:], to)
	if s.queued++; s.queued == batchSize {
		s.flush()
	}
}

func (s *socket) flush() {
	if s.queued > 0 {
		_ = s.raw.Control(s.transmit) // it fails once the socket is closed
		s.queued = 0
	}
}

func (s *socket) sendQueued(fd uintptr) {
	for next := 0; next < s.queued; {
		sent := transfer(unix.SYS_SENDMMSG, fd, s.out.headers[next:s.queued])
		if sent == 0 {
			s.sendErrors++
		}
		next += max(sent, 1)
	}
}

// transfer returns how many datagrams moved. The socket never blocks, so the scheduler need not know.
func transfer(call, fd uintptr, headers []unix.Mmsghdr) int {
	moved, _, errno := unix.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(moved)
}

func peerNamed(sockaddr []byte) netip.AddrPort {
	ip := sockaddr[8:24]
	if binary.NativeEndian.Uint16(sockaddr) == unix.AF_INET {
		ip = sockaddr[4:8]
	}
	addr, _ := netip.AddrFromSlice(ip)
	return netip.AddrPortFrom(addr.Unmap(), binary.BigEndian.Uint16(sockaddr[2:]))
}

// name writes a peer in the socket's family. The kernel refuses an IPv6 peer on an IPv4 socket.
func (s *socket) name(sockaddr []byte, peer netip.AddrPort) {
	family, ip := uint16(unix.AF_INET6), peer.Addr().As16()
	clear(sockaddr)
	if s.ipv4 && peer.Addr().Is4() {
		family = unix.AF_INET
		copy(sockaddr[4:], ip[12:])
	} else {
		copy(sockaddr[8:], ip[:])
	}
	binary.NativeEndian.PutUint16(sockaddr, family)
	binary.BigEndian.PutUint16(sockaddr[2:], peer.Port())
}
