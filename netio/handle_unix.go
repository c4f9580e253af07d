//go:build unix

package netio

import (
	"cmp"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// handle is the system's name for a socket.
type handle = int

const closedHandle handle = -1

func closeHandle(fd handle) error { return os.NewSyscallError("close", unix.Close(fd)) }

// sharePort lets gnet bind conn's port while conn stays bound, which leaves no
// moment in which a second server could reserve it too.
func sharePort(conn *net.UDPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var setErr error
	err = raw.Control(func(fd uintptr) {
		setErr = unix.SetsockoptInt(handle(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
	})
	return cmp.Or(err, os.NewSyscallError("setsockopt", setErr))
}
