package edge

import (
	"net/netip"
	"time"
)

const (
	// routeSilence is how long a session may send nothing before its handle is
	// resolved again, and the pause between attempts.
	routeSilence = time.Second
	// For eagerTime after a session's last packet, the pause is eagerPause if its server is mute too.
	eagerTime, eagerPause = 10 * time.Second, 100 * time.Millisecond
	// doubtPause is the least time between look-ups, however many clients and notices call for them.
	doubtPause = 50 * time.Millisecond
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

	heard    time.Duration // the session's last sealed packet
	doubted  bool          // there is reason to think that it has moved since the last look-up began
	asking   bool
	answered time.Duration
}

// due reports whether to ask where a session is. One that is plainly where it was is left alone.
func (rt *route) due(now time.Duration) bool {
	switch silence, pause := now-rt.heard, now-rt.answered; {
	case rt.asking:
		return false
	case rt.doubted:
		return pause >= doubtPause
	case silence > muteAfter && silence < eagerTime && rt.trunk.mute(now):
		return pause >= eagerPause
	default:
		return min(silence, pause) >= routeSilence
	}
}

func (r *router) resolveIfDue(now time.Duration, rt *route) {
	if rt.due(now) && r.resolve(rt.handle) {
		rt.asking, rt.doubted = true, false
	}
}

// moved takes a server's word that a session has left it. Only the resolver says where to.
func (r *router) moved(now time.Duration, from *trunk, handle []byte) {
	if rt := r.routes[string(handle)]; rt != nil && rt.trunk.meets(from) {
		rt.doubted = true
		r.resolveIfDue(now, rt)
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
	rt.asking, rt.missing, rt.answered = false, err == nil && found == 0, now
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
		r.resolveIfDue(now, rt)
	case !rt.asking && now-rt.emptySince > routeLinger:
		delete(r.routes, rt.handle)
		r.leaveTrunk(rt.trunk)
	}
}

func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}
