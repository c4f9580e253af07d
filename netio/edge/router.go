package edge

import (
	"cmp"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

const (
	sweepInterval   = 20 * time.Millisecond
	recoverInterval = 2 * time.Millisecond
)

// relayID names a relay to every gate alike, so that a flow keeps its address when its session moves.
type relayID [8]byte

// router is a relay without its I/O, goroutines and clock.
type router struct {
	send func(to netip.AddrPort, datagram []byte)
	// resolve reports whether it has started a look-up, which must end in a call of resolved.
	resolve func(handle string) bool

	maxFlows, maxFlowsPerSource int
	tickets, openings, keys     *signer
	cookies                     *cookies
	sources                     *sourceLimits

	flows     map[netip.AddrPort]*flow
	flowsByID map[uint32]*flow
	flowsFrom map[source]int
	lossy     map[*flow]struct{} // those that need fine timers
	routes    map[string]*route
	trunks    map[server]*trunk
	paths     map[tunnelID]*path

	id                   relayID
	lastFlow, lastChoice uint32
	nextSweep            time.Duration
	stats                Stats
	scratch              [lane.MaxDatagram]byte
}

func newRouter(config Config, send func(netip.AddrPort, []byte), resolve func(string) bool) *router {
	var id relayID
	randomize(id[:])
	return &router{
		id: id, send: send, resolve: resolve,
		maxFlows: cmp.Or(config.MaxFlows, defaultMaxFlows), maxFlowsPerSource: cmp.Or(config.MaxFlowsPerSource, defaultMaxFlowsPerSource),
		tickets: newSigner(config.Secret, forTickets), openings: newSigner(config.Secret, forOpenings), keys: newSigner(config.Secret, forTunnels),
		cookies: newCookies(), sources: newSourceLimits(),
		flows: map[netip.AddrPort]*flow{}, flowsByID: map[uint32]*flow{}, flowsFrom: map[source]int{}, lossy: map[*flow]struct{}{},
		routes: map[string]*route{}, trunks: map[server]*trunk{}, paths: map[tunnelID]*path{},
	}
}

// receive takes a datagram from anyone.
func (r *router) receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	kind, tag, body, ok := lane.Split(datagram)
	if !ok {
		r.stats.DroppedMalformed++
		return
	}
	// A server may answer from any of its addresses, so only the key identifies it.
	if id, ok := tunnelOf(datagram); ok {
		if p := r.paths[id]; p == nil || !p.receive(now, datagram) {
			r.stats.DroppedForged++
		}
	} else if f := r.flows[from]; f != nil && f.lane.Tag == tag && kind != lane.Ping {
		r.carryUp(now, f, kind, body)
	} else {
		r.meet(now, from, datagram)
	}
}

// update runs the timers, and returns how long they can wait.
func (r *router) update(now time.Duration) time.Duration {
	for f := range r.lossy {
		f.lane.Update(now, f.write)
		if f.lossy = f.lane.Lossy(now); !f.lossy {
			delete(r.lossy, f)
		}
	}
	if now >= r.nextSweep {
		r.nextSweep = now + sweepInterval
		r.sweep(now)
	}
	if len(r.lossy) > 0 {
		return recoverInterval
	}
	return r.nextSweep - now
}

func (r *router) sweep(now time.Duration) {
	r.stats.ServersOnSecondPath = 0
	for _, t := range r.trunks {
		if t.update(now) {
			r.stats.PathSwitches++
		}
		if t.active != t.paths[0] {
			r.stats.ServersOnSecondPath++
		}
	}
	for _, rt := range r.routes {
		r.sweepRoute(now, rt)
	}
	for _, f := range r.flows {
		r.sweepFlow(now, f)
	}
}

func (r *router) snapshot() Stats {
	stats := r.stats
	stats.Flows, stats.Routes, stats.Servers = len(r.flows), len(r.routes), len(r.trunks)
	return stats
}

func (r *router) freeFlowID() uint32 {
	for {
		if r.lastFlow++; r.flowsByID[r.lastFlow] == nil {
			return r.lastFlow
		}
	}
}

// nextChoice numbers a probe on an active path. Zero is for the others.
func (r *router) nextChoice() uint32 {
	r.lastChoice = max(r.lastChoice+1, 1)
	return r.lastChoice
}

// freeTunnelID is random, as a gate may still hold the tunnels of this address's last relay.
func (r *router) freeTunnelID() tunnelID {
	for {
		if id := 1 + rand.N[tunnelID](maxTunnelID); r.paths[id] == nil {
			return id
		}
	}
}
