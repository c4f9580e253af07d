//go:build unix && (!linux || purego)

package netio

import "golang.org/x/sys/unix"

type (
	sockaddr  = unix.Sockaddr
	sockaddr4 = unix.SockaddrInet4
	sockaddr6 = unix.SockaddrInet6
)

func sendTo(fd handle, datagram []byte, to sockaddr) error { return unix.Sendto(fd, datagram, 0, to) }
