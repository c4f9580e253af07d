package edge

import (
	"net/netip"
	"slices"
	"time"
)

const (
	// The first path is left when it costs leaveMargin more than the second, and
	// taken again once it has stayed within returnMargin for returnAfter.
	leaveMargin  = 30 * time.Millisecond
	returnMargin = 10 * time.Millisecond
	returnAfter  = 3 * time.Second
	// muteAfter is two probes, and the wait for a tick.
	muteAfter = 2*probeInterval + 20*time.Millisecond
)

// server is the address of a game server on each path. The second may be unset.
type server [2]netip.AddrPort

// trunk joins a relay to one server, for all the sessions that it runs.
type trunk struct {
	server server
	routes int

	paths      []*path
	active     *path
	avoidUntil time.Duration
}

// joinTrunk returns the trunk to a server, and counts one more route on it.
func (r *router) joinTrunk(now time.Duration, to server) *trunk {
	t := r.trunks[to]
	if t == nil {
		t = &trunk{server: to}
		for _, addr := range to {
			if addr.IsValid() {
				t.paths = append(t.paths, &path{router: r, trunk: t, addr: addr})
			}
		}
		t.active, r.trunks[to] = t.paths[0], t
		for _, p := range t.paths {
			p.reopen(now)
		}
	}
	t.routes++
	return t
}

func (r *router) leaveTrunk(t *trunk) {
	if t == nil {
		return
	}
	if t.routes--; t.routes == 0 {
		delete(r.trunks, t.server)
		for _, p := range t.paths {
			delete(r.paths, p.id)
		}
	}
}

// up reports whether the trunk, which may be nil, can carry packets.
func (t *trunk) up() bool { return t != nil && t.active.up }

// mute reports whether the server of a trunk, which may be nil, has stopped answering probes.
func (t *trunk) mute(now time.Duration) bool {
	return t != nil && (!t.active.up || now-t.active.heard > muteAfter)
}

// meets reports whether two trunks end at one server, which a resolver can name by different sets of paths.
func (t *trunk) meets(other *trunk) bool {
	return t == other || t != nil && slices.ContainsFunc(t.paths, func(p *path) bool { return slices.Contains(other.server[:], p.addr) })
}

// update probes the paths, and reports whether it moved to the other one.
func (t *trunk) update(now time.Duration) (switched bool) {
	for _, p := range t.paths {
		p.update(now)
	}
	best := t.best(now)
	if best == t.active {
		return false
	}
	t.active = best
	best.probe(now)
	return true
}

func (t *trunk) best(now time.Duration) *path {
	first, second := t.paths[0], t.paths[len(t.paths)-1]
	excess := first.cost() - second.cost()
	if second.up && (excess > leaveMargin || excess > returnMargin && now < t.avoidUntil) {
		t.avoidUntil = now + returnAfter
	}
	switch {
	case !first.up && !second.up:
		return t.active
	case second.up && (!first.up || now < t.avoidUntil):
		return second
	default:
		return first
	}
}
