//go:build linux || darwin

package web

import (
	"net"

	"golang.org/x/sys/unix"
)

// unsentBytes is the backlog at which the kernel stops calling a socket writable.
const unsentBytes = 1024

// limitUnsent returns a function that waits until tcp has sent nearly all that it
// was given. The option alone is not enough: whatever it says, Linux lets a write
// join the last unsent segment, up to 64 KiB, which is many seconds of a game.
func limitUnsent(tcp *net.TCPConn) (awaitRoom func() error) {
	raw, err := tcp.SyscallConn()
	if err != nil {
		return func() error { return err }
	}
	_ = raw.Control(func(fd uintptr) { // without the option, the send buffer is the limit
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
	})
	return func() error { return raw.Write(isWritable) }
}

func isWritable(fd uintptr) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
	return ready > 0 || err != nil
}
