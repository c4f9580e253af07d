// Package kernel is what the server's socket and the edge's share: the kernel's form of addresses, and its batched calls.
package kernel

import (
	"net"
	"net/netip"
	"strconv"
)

// WithScope returns an address with an interface's number as its zone, or unmapped if that is 0.
func WithScope(addr netip.Addr, scope uint32) netip.Addr {
	if scope == 0 {
		return addr.Unmap()
	}
	return addr.WithZone(strconv.FormatUint(uint64(scope), 10))
}

// ScopeOf returns the number of the interface that addr's zone names, or 0.
func ScopeOf(addr netip.Addr) uint32 {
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
