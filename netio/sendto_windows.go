package netio

import "golang.org/x/sys/windows"

type (
	sockaddr  = windows.Sockaddr
	sockaddr4 = windows.SockaddrInet4
	sockaddr6 = windows.SockaddrInet6
)

// sendTo cannot use syscall.Sendto, which on Windows always fails.
func sendTo(fd handle, datagram []byte, to sockaddr) error {
	return windows.Sendto(windows.Handle(fd), datagram, 0, to)
}
