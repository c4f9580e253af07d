package netio

import (
	"os"
	"syscall"
)

// raiseBuffers asks for large kernel buffers and returns the size of the
// receive buffer that it got.
func raiseBuffers(fd handle, receiveBytes int) (int, error) {
	raiseBuffer(fd, syscall.SO_SNDBUF, socketBufferBytes)
	raiseBuffer(fd, syscall.SO_RCVBUF, receiveBytes)
	granted, err := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_RCVBUF)
	return granted, os.NewSyscallError("getsockopt", err)
}

// raiseBuffer halves its request until it is granted: Linux trims one that is
// too large, but macOS and the BSDs refuse it.
func raiseBuffer(fd handle, option, bytes int) {
	for bytes > 0 && syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, option, bytes) != nil {
		bytes /= 2
	}
}
