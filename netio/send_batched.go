//go:build linux && !purego

package netio

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/netio/internal/kernel"
)

// A run is consecutive datagrams for one peer, all of one size but for a shorter last.
// With segmentation offload (UDP GSO), it crosses the kernel's network stack as one.

// maxRunBytes is the most that the length in a UDP header allows.
const maxRunBytes = 65507

// segmentation is the control message that says where to cut a run.
type segmentation struct {
	header unix.Cmsghdr
	size   uint16
}

// longestRun asks first, since a kernel before 4.18 would send a run uncut.
func longestRun(fd handle) int {
	if _, err := unix.GetsockoptInt(fd, unix.SOL_UDP, unix.UDP_SEGMENT); err != nil {
		return 1
	}
	return maxRunBytes / MaxDatagram
}

// send tries every queued datagram and returns what the kernel took.
func (s *socket) send(out *ring) (datagrams, bytes int) {
	queued, runs := out.waiting(), s.runs[:0]
	for i := range queued {
		slot := out.queued(i)
		s.prepare(i, slot, slot.size)
		s.messages[i].peer.Set(slot.peer, s.ipv4)
	}
	for first := 0; first < queued; {
		count := runLength(out, first, min(queued-first, s.longestRun))
		runs = append(runs, s.headers[first])
		if count > 1 {
			s.segments[first].attach(&runs[len(runs)-1].Hdr, count, out.queued(first).size)
		}
		first += count
	}
	return s.transmit(runs, s.headers[:queued])
}

func runLength(out *ring, first, most int) int {
	head := out.queued(first)
	for count := 1; count < most; count++ {
		if next := out.queued(first + count); next.peer != head.peer || next.size > head.size || next.size == 0 {
			return count
		} else if next.size < head.size {
			return count + 1
		}
	}
	return most
}

// attach makes the header of a run's first datagram that of the whole run.
func (g *segmentation) attach(header *unix.Msghdr, count, size int) {
	g.header.Level, g.header.Type, g.size = unix.SOL_UDP, unix.UDP_SEGMENT, uint16(size)
	g.header.SetLen(unix.CmsgLen(int(unsafe.Sizeof(g.size))))
	header.Control = (*byte)(unsafe.Pointer(g))
	header.SetControllen(int(unsafe.Sizeof(*g)))
	header.SetIovlen(count)
}

// transmit sends runs. singles has a header for each of their datagrams, for a run that
// is refused: by a device that cannot sum it, a tunnel, or a path with a small MTU.
func (s *socket) transmit(runs, singles []unix.Mmsghdr) (datagrams, bytes int) {
	for len(runs) > 0 {
		// A batch stops at the first failure, which recurs alone and is passed over.
		sent := kernel.Transfer(unix.SYS_SENDMMSG, uintptr(s.fd), runs)
		for _, run := range runs[:max(sent, 1)] {
			count := int(run.Hdr.Iovlen)
			if sent > 0 {
				datagrams, bytes = datagrams+count, bytes+int(run.Len)
			} else if count > 1 {
				more, moreBytes := s.transmit(singles[:count], singles)
				datagrams, bytes = datagrams+more, bytes+moreBytes
			}
			runs, singles = runs[1:], singles[count:]
		}
	}
	return datagrams, bytes
}
