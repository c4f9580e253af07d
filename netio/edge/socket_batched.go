//go:build linux && !purego

package edge

import (
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/netio/internal/kernel"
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
	names     [batchSize]kernel.Sockaddr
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
		received = kernel.Transfer(unix.SYS_RECVMMSG, fd, s.in.headers[:])
		return received > 0
	}
	for {
		if err := s.raw.Read(read); err != nil {
			return err
		}
		for i := range received {
			s.in.datagrams[i].peer, s.in.datagrams[i].size = s.in.names[i].Get(), int(s.in.headers[i].Len)
		}
		receive(s.in.datagrams[:received])
	}
}

// send queues a copy of a datagram until the next flush.
func (s *socket) send(to netip.AddrPort, data []byte) {
	s.out.payloads[s.queued].SetLen(copy(s.out.datagrams[s.queued].room[:], data))
	s.out.names[s.queued].Set(to, s.ipv4)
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
		sent := kernel.Transfer(unix.SYS_SENDMMSG, fd, s.out.headers[next:s.queued])
		if sent == 0 {
			s.sendErrors++
		}
		next += max(sent, 1)
	}
}
