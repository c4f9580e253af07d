//go:build linux

// Command floor is the least that a Go server of the crowd must do: it ticks at
// 60 Hz, drains its socket with recvmmsg, and on every third tick sends each
// client one datagram with sendmmsg. It shares no code with Tickwire.
//
//	floor BYTES
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	tickRate      = 60
	ticksPerFrame = 3
	batch         = 64
	maxDatagram   = 1150
	maxClients    = 1024
)

func main() {
	size, err := strconv.Atoi(os.Args[len(os.Args)-1])
	if err != nil || size < 1 || size > maxDatagram {
		log.Fatalf("usage: floor BYTES, where BYTES is from 1 to %d", maxDatagram)
	}
	fd, port, err := listen()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintf(os.Stderr, "serving udp=127.0.0.1:%d\n", port)

	var senders [batch]unix.RawSockaddrInet4
	var in, out []unix.Mmsghdr
	for i := range senders {
		in = append(in, message(&senders[i], make([]byte, maxDatagram)))
	}
	known, snapshot := map[uint16]bool{}, make([]byte, size)
	for tick, ticks := 0, time.Tick(time.Second/tickRate); ; tick++ {
		<-ticks
		for received := batch; received == batch; {
			received = transfer(unix.SYS_RECVMMSG, fd, in)
			for _, sender := range senders[:received] {
				if !known[sender.Port] && len(out) < maxClients {
					known[sender.Port], out = true, append(out, message(new(sender), snapshot))
				}
			}
		}
		if tick%ticksPerFrame == 0 {
			transfer(unix.SYS_SENDMMSG, fd, out)
		}
	}
}

func listen() (fd, port int, err error) {
	if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0); err != nil {
		return 0, 0, err
	}
	if err = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return 0, 0, err
	}
	bound, err := unix.Getsockname(fd)
	if err != nil {
		return 0, 0, err
	}
	return fd, bound.(*unix.SockaddrInet4).Port, nil
}

func message(peer *unix.RawSockaddrInet4, bytes []byte) unix.Mmsghdr {
	payload := &unix.Iovec{Base: &bytes[0]}
	payload.SetLen(len(bytes))
	return unix.Mmsghdr{Hdr: unix.Msghdr{Name: (*byte)(unsafe.Pointer(peer)), Namelen: unix.SizeofSockaddrInet4, Iov: payload, Iovlen: 1}}
}

func transfer(call uintptr, fd int, messages []unix.Mmsghdr) int {
	moved, _, errno := unix.RawSyscall6(call, uintptr(fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(messages))), uintptr(len(messages)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(moved)
}
