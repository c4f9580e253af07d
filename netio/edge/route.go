package edge

import (
	"net/netip"
	"time"
)

const (
	// routeSilence is how long a session may send nothing before its handle is
	// resolved again, and the pause between attempts.
	routeSilence = time.Second
	// routeLinger is how long a route is cached after its last flow.
	routeLinger = 10 * time.Second
)

// route leads from a session's handle to its server.
type route struct {
	handle  string
	trunk   *trunk // nil until the handle has been resolved
	missing bool   // the latest answer was that there is no such session

	flows      int
	emptySince time.Duration

	asking     bool
	quietUntil time.Duration // the resolver is left alone until then
}

// resolveIfSilent asks where a session is, unless it is plainly where it was.
func (r *router) resolveIfSilent(now time.Duration, rt *route) {
	if !rt.asking && now >= rt.quietUntil {
		rt.asking = r.resolve(rt.handle)
	}
}

// resolved takes the resolver's answer. No answer takes a server away from
// flows: a registry that is down, or came back empty, must not end a match.
func (r *router) resolved(now time.Duration, handle string, paths []netip.AddrPort, err error) {
	rt := r.routes[handle]
	var to server
	found := 0
	for _, addr := range paths {
		if addr.IsValid() && found < len(to) {
			to[found] = unmap(addr)
			found++
		}
	}
	rt.asking, rt.missing, rt.quietUntil = false, err == nil && found == 0, now+routeSilence
	r.stats.Resolves++
	switch {
	case err != nil:
		r.stats.ResolveErrors++
	case found > 0:
		former := rt.trunk
		rt.trunk = r.joinTrunk(now, to)
		r.leaveTrunk(former)
	}
}

func (r *router) sweepRoute(now time.Duration, rt *route) {
	switch {
	case rt.flows > 0:
		r.resolveIfSilent(now, rt)
	case !rt.asking && now-rt.emptySince > routeLinger:
		delete(r.routes, rt.handle)
		r.leaveTrunk(rt.trunk)
	}
}

func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}
