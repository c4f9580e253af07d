package netio

import (
	"net"
	"net/netip"

	"github.com/tickwire/tickwire/netio/internal/kernel"
)

// peerAddress gives an address the one form that every path reports: IPv4
// unmapped, and a link-local zone as its interface's number.
func peerAddress(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	peer := udp.AddrPort()
	return netip.AddrPortFrom(kernel.WithScope(peer.Addr(), kernel.ScopeOf(peer.Addr())), peer.Port())
}
