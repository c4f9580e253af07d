package netio

import (
	"net"
	"net/netip"
	"strconv"
)

// peerAddress gives an address the one form that every path reports: IPv4
// unmapped, and a link-local zone as its interface's number.
func peerAddress(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	peer := udp.AddrPort()
	return netip.AddrPortFrom(withScope(peer.Addr(), scopeOf(peer.Addr())), peer.Port())
}

func withScope(addr netip.Addr, scope uint32) netip.Addr {
	if scope == 0 {
		return addr.Unmap()
	}
	return addr.WithZone(strconv.FormatUint(uint64(scope), 10))
}

// scopeOf returns the number of the interface that addr's zone names, or 0.
func scopeOf(addr netip.Addr) uint32 {
	zone := addr.Zone()
	if zone == "" {
		return 0
	}
	if number, err := strconv.ParseUint(zone, 10, 32); err == nil {
		return uint32(number)
	}
	if device, err := net.InterfaceByName(zone); err == nil {
		return uint32(device.Index)
	}
	return 0
}
