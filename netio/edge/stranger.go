package edge

import (
	"hash/maphash"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
	"github.com/tickwire/tickwire/netio/web"
)

// Datagrams a second from one source, outside its flows. Many players can share an address.
const sourceRate, sourceBurst = 500, 500

// sourceLimits spreads sources over a fixed set of limiters, so a new one costs no memory.
type sourceLimits struct {
	seed    maphash.Seed
	buckets [4096]*rate.Limiter
}

func newSourceLimits() *sourceLimits {
	s := &sourceLimits{seed: maphash.MakeSeed()}
	for i := range s.buckets {
		s.buckets[i] = rate.NewLimiter(sourceRate, sourceBurst)
	}
	return s
}

func (s *sourceLimits) allow(now time.Duration, from netip.AddrPort) bool {
	source := sourceOf(from)
	return allow(s.buckets[maphash.Bytes(s.seed, source[:])%uint64(len(s.buckets))], now)
}

func allow(limit *rate.Limiter, now time.Duration) bool {
	return limit.AllowN(time.Unix(0, int64(now)), 1)
}

// source is an IPv4 address, an IPv6 /64, or one web connection, whose own source the hub limits.
type source [16]byte

func sourceOf(addr netip.AddrPort) source {
	ip := addr.Addr().As16()
	if addr.Addr().Is6() && !web.Owns(addr) {
		clear(ip[8:])
	}
	return ip
}

// meet takes a datagram that belongs to no flow. It draws at most one answer,
// which is no larger, and leaves no state until the address is proven.
func (r *router) meet(now time.Duration, from netip.AddrPort, datagram []byte) {
	if !r.sources.allow(now, from) {
		r.stats.DroppedFlood++
		return
	}
	switch kind, tag, body, _ := lane.Split(datagram); {
	case kind == lane.Ping && len(datagram) == lane.PingSize:
		r.stats.Pings++
		r.tell(from, lane.Pong, tag, body...)
	case kind == lane.Hello && len(body) >= lane.CookieSize:
		header, cookie, ticket := datagram[:lane.HeaderSize], body[:lane.CookieSize], body[lane.CookieSize:]
		if !r.cookies.verify(now, from, header, cookie) {
			r.tell(from, lane.Challenge, tag, r.cookies.issue(now, from, header)...)
		} else if handle, refusal := readTicket(r.tickets, now, ticket); refusal != 0 {
			r.refuse(from, tag, refusal)
		} else {
			r.admit(now, from, tag, handle)
		}
	case kind == lane.Data || kind == lane.Resent || kind == lane.Ask:
		r.stats.DroppedNoRoute++
		r.tell(from, lane.Unknown, tag)
	default:
		r.stats.DroppedMalformed++
	}
}

func (r *router) tell(to netip.AddrPort, kind lane.Kind, tag uint32, body ...byte) {
	r.send(to, lane.Append(r.scratch[:0], kind, tag, body...))
}

func (r *router) refuse(to netip.AddrPort, tag uint32, reason byte) {
	r.stats.Refused++
	r.tell(to, lane.Refusal, tag, reason)
}
