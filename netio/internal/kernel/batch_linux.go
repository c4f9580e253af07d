package kernel

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Transfer calls recvmmsg or sendmmsg and returns how many datagrams moved.
// Neither blocks, so the call is raw: telling the scheduler would wake its
// monitor thread every tick.
func Transfer(call, fd uintptr, headers []unix.Mmsghdr) int {
	moved, _, errno := unix.RawSyscall6(call, fd,
		uintptr(unsafe.Pointer(unsafe.SliceData(headers))), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(moved)
}

// Sockaddr is a sockaddr_in6 (family, port, flow, address, scope) or the
// shorter sockaddr_in (family, port, address).
type Sockaddr [unix.SizeofSockaddrInet6]byte

// Get returns the peer.
func (sa *Sockaddr) Get() netip.AddrPort {
	port := binary.BigEndian.Uint16(sa[2:])
	if binary.NativeEndian.Uint16(sa[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(sa[4:])), port)
	}
	return netip.AddrPortFrom(WithScope(netip.AddrFrom16([16]byte(sa[8:])), binary.NativeEndian.Uint32(sa[24:])), port)
}

// Set writes peer in the socket's family. If an IPv4 socket is given an IPv6
// peer, the kernel refuses it.
func (sa *Sockaddr) Set(peer netip.AddrPort, ipv4 bool) {
	*sa = Sockaddr{}
	binary.BigEndian.PutUint16(sa[2:], peer.Port())
	addr := peer.Addr().Unmap()
	if ipv4 && addr.Is4() {
		binary.NativeEndian.PutUint16(sa[:], unix.AF_INET)
		*(*[4]byte)(sa[4:]) = addr.As4()
		return
	}
	binary.NativeEndian.PutUint16(sa[:], unix.AF_INET6)
	*(*[16]byte)(sa[8:]) = addr.As16()
	binary.NativeEndian.PutUint32(sa[24:], ScopeOf(addr))
}
