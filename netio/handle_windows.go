package netio

import (
	"net"
	"os"
	"syscall"
)

// handle is the system's name for a socket.
type handle = syscall.Handle

const closedHandle = syscall.InvalidHandle

// closeHandle undoes the DuplicateHandle by which gnet made fd.
func closeHandle(fd handle) error { return os.NewSyscallError("CloseHandle", syscall.CloseHandle(fd)) }

// sharePort frees conn's port for gnet: Windows settles sharing when it binds.
func sharePort(conn *net.UDPConn) error { return conn.Close() }
