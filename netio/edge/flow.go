package edge

import (
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

const (
	// Datagrams a second from one flow: twice what the game's transport lets through.
	flowRate, flowBurst = 480, 480
	flowTimeout         = 10 * time.Second
	// flowKeepAlive lets a client tell a quiet edge from a dead one within 0.7 s, on a lossy link too.
	flowKeepAlive = 120 * time.Millisecond
	// flowPatience is how long a new flow to a silent session waits for a look-up, before it takes the cached route.
	flowPatience = 250 * time.Millisecond
)

// flow is one client's traffic through the relay.
type flow struct {
	id    uint32
	addr  netip.AddrPort
	route *route
	ready bool // the client has been told to send
	lossy bool // it is in the router's list
	limit *rate.Limiter
	write func(datagram []byte)

	opened, heard, spoke time.Duration
	lane                 lane.Lane
}

// admit opens a flow for a proven address, unless the relay is full.
func (r *router) admit(now time.Duration, from netip.AddrPort, tag uint32, handle []byte) {
	if former := r.flows[from]; former != nil {
		r.dismiss(now, former)
	}
	source, rt := sourceOf(from), r.routes[string(handle)]
	if len(r.flows) >= r.maxFlows || r.flowsFrom[source] >= r.maxFlowsPerSource || rt == nil && len(r.routes) >= r.maxFlows {
		r.stats.DroppedFull++ // in silence, which sends the client to another edge
		return
	}
	if rt == nil {
		rt = &route{handle: string(handle)}
		r.routes[rt.handle] = rt
	}
	f := &flow{id: r.freeFlowID(), addr: from, route: rt, limit: rate.NewLimiter(flowRate, flowBurst), opened: now, heard: now}
	f.lane.Tag = tag
	f.write = func(datagram []byte) {
		if lane.Kind(datagram[0]) == lane.Resent {
			r.stats.Resent++
		}
		r.send(from, datagram)
	}
	r.flows[from], r.flowsByID[f.id] = f, f
	r.flowsFrom[source]++
	rt.flows++
	r.stats.Admitted++
	rt.doubted = true // the client may be coming back to a session that has been restored elsewhere
	r.resolveIfDue(now, rt)
	r.report(now, f)
}

func (r *router) dismiss(now time.Duration, f *flow) {
	delete(r.flows, f.addr)
	delete(r.flowsByID, f.id)
	delete(r.lossy, f)
	source := sourceOf(f.addr)
	if r.flowsFrom[source]--; r.flowsFrom[source] == 0 {
		delete(r.flowsFrom, source)
	}
	f.route.flows--
	f.route.emptySince = now
}

// standing returns what a client is to be told of its flow.
func (f *flow) standing(now time.Duration) lane.Kind {
	switch rt := f.route; {
	case f.ready:
		return lane.Ready
	case (rt.asking || rt.doubted) && now-rt.heard > muteAfter && now-f.opened < flowPatience:
		return lane.Waiting
	case rt.missing && !rt.asking && !rt.trunk.up():
		return lane.Refusal
	case rt.trunk.up():
		return lane.Ready
	default:
		return lane.Waiting
	}
}

func (r *router) report(now time.Duration, f *flow) {
	standing := f.standing(now)
	if standing == lane.Refusal {
		r.refuse(f.addr, f.lane.Tag, lane.NoSession)
		r.dismiss(now, f)
		return
	}
	f.ready, f.spoke = standing == lane.Ready, now
	r.tell(f.addr, standing, f.lane.Tag)
}

func (r *router) sweepFlow(now time.Duration, f *flow) {
	switch {
	case now-f.heard > flowTimeout:
		r.dismiss(now, f)
	case now-f.spoke >= flowKeepAlive, !f.ready && f.standing(now) != lane.Waiting:
		r.report(now, f)
	}
}

// carryUp takes a datagram that has its flow's address and tag.
func (r *router) carryUp(now time.Duration, f *flow, kind lane.Kind, body []byte) {
	if !allow(f.limit, now) {
		r.stats.DroppedFlood++
		return
	}
	f.heard = now
	if kind == lane.Hello {
		r.report(now, f)
		return
	}
	packet, ok := f.lane.Receive(now, kind, body, f.write)
	if !ok {
		return
	}
	if kind == lane.Resent {
		r.stats.Recovered++
	}
	if !f.lossy && f.lane.Lossy(now) {
		f.lossy, r.lossy[f] = true, struct{}{}
	}
	if t := f.route.trunk; t.up() {
		r.stats.PacketsUp++
		t.active.send(frame{kindPacket, f.id, packet})
	} else {
		r.stats.DroppedNoRoute++
	}
}

func (r *router) carryDown(now time.Duration, over *trunk, flowID uint32, packet []byte) {
	f := r.flowsByID[flowID]
	if f == nil || !f.route.trunk.meets(over) || len(packet) == 0 {
		r.stats.DroppedNoRoute++
		return
	}
	// A server answers handshakes for sessions that it no longer has, so only sealed packets count.
	if packet[0]&0x80 != 0 {
		f.route.heard = now
	}
	r.stats.PacketsDown++
	f.spoke = now
	f.lane.Send(now, packet, f.write)
}
