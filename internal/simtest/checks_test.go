package simtest

import (
	"bytes"
	"slices"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
)

const (
	// slack covers what is still on its way over the slowest link.
	slack = 5 * time.Second
	// timeout is the silence after which a seat is held.
	timeout = 10 * time.Second
)

// justRestored reports whether players who joined after a checkpoint may still displace others.
func (s *sim) justRestored() bool {
	return s.restoredAt > 0 && s.uptime < s.restoredAt+session.HoldTime+slack
}

// checkSeats runs after every tick, so it builds no message until one is needed.
func (s *sim) checkSeats() {
	var seated [names]bool
	count := 0
	for seat := range s.World().Seats() {
		who := whoIs(seat)
		switch p := &s.people[who]; {
		case seated[who]:
			s.t.Fatalf("seats: %s has two", seat.Player())
		case p.present == 0 && s.uptime > max(p.goneAt, s.restoredAt)+session.HoldTime+slack:
			s.t.Fatalf("seats: %s still has one, %v after it went", seat.Player(), s.uptime-p.goneAt)
		}
		if p := &s.people[who]; seat.Connected() {
			p.heldAt = 0
		} else if p.heldAt == 0 {
			p.heldAt = s.uptime
		}
		seated[who] = true
		count++
	}
	for who := range s.people {
		if p := &s.people[who]; !seated[who] && p.heldAt != 0 {
			s.expect(s.justRestored() || s.uptime-p.heldAt > session.HoldTime-timeout-slack, "seats: %s's was held for only %v", nameOf(uint8(who)), s.uptime-p.heldAt)
			p.heldAt = 0
		}
	}
	if stats := s.Session().Stats(); count > s.seats || count != stats.Players+stats.Held {
		s.t.Fatalf("seats: %d of %d are taken, by %d connected and %d awaited", count, s.seats, stats.Players, stats.Held)
	}
}

// stamp returns a number that orders what the server writes, across restores too.
func (s *sim) stamp() uint32 {
	s.serial++
	return s.serial
}

// noteRights is the last system of a tick: each player may now know what its team and its zone have been told so far.
func (s *sim) noteRights(w *ecs.World) {
	for seat := range w.Seats() {
		rights := &s.people[whoIs(seat)].rights
		if rights[seat.Team] = s.serial; inVault(w, seat) {
			rights[0] = s.serial
		}
	}
}

func inVault(w *ecs.World, seat *ecs.Seat) bool {
	return slices.Contains(systems.InZone(w, vault), seat.Controls())
}

// checkSecrets looks through all that a client has decoded.
func (s *sim) checkSecrets(v *visitor) {
	w, rights := v.View().Latest(), &s.people[v.who].rights
	forbid(s, v, w, func(o orders) bool { return o.Serial > rights[o.Team] })
	forbid(s, v, w, func(p purse) bool { return p.For != v.who })
	forbid(s, v, w, func(t trap) bool { return t.For != v.who })
	forbid(s, v, w, func(fuse) bool { return true })
	forbid(s, v, w, func(drift) bool { return true })
	for name := range v.Replicas() {
		if team := slices.Index(boardNames[:], name); team >= 0 {
			if b, _ := client.ReplicaOf[board](v.Client, name); b.Serial > rights[team] {
				s.t.Fatalf("hidden data: %v has %s at %d, and had a right to it up to %d", v, name, b.Serial, rights[team])
			}
		} else if name != nameOf(v.who) {
			s.t.Fatalf("hidden data: %v has the wallet of %s", v, name)
		}
	}
}

func forbid[T any](s *sim, v *visitor, w *ecs.World, isSecret func(T) bool) {
	ecs.Each(w, func(e ecs.Entity, value *T) {
		if isSecret(*value) {
			s.t.Fatalf("hidden data: %v has %#v of entity %v", v, *value, e)
		}
	})
}

// padding is what the event of this number carries; one in 64 takes more than a packet.
func padding(n uint32) []byte {
	if n%64 == 0 {
		return bytes.Repeat([]byte{byte(n >> 6)}, 1400)
	}
	return bytes.Repeat([]byte{byte(n)}, int(n%9))
}

func (s *sim) tell(w *ecs.World, seat *ecs.Seat) {
	p := &s.people[whoIs(seat)]
	p.told++
	ecs.Emit(w, note{whoIs(seat), p.told, padding(p.told)}, ecs.Only(seat))
}

func (s *sim) read(v *visitor, n note) {
	s.counts["note"]++
	s.expect(n.To == v.who, "hidden data: %v has a note for %s", v, nameOf(n.To))
	s.expect(n.N == v.noted+1 || !v.inStep && n.N > v.noted, "delivery: %v has note %d after %d", v, n.N, v.noted)
	s.expect(bytes.Equal(n.Pad, padding(n.N)), "delivery: %v has note %d garbled", v, n.N)
	v.noted, v.inStep = n.N, true
}

func (s *sim) say(v *visitor) {
	if client.Send(v.Client, word{v.visit, v.resets, v.said + 1, padding(v.said + 1)}) == nil {
		v.said++
	}
}

func (s *sim) hear(_ *ecs.World, from *ecs.Seat, w word) {
	if whoIs(from) >= names-cheaters {
		return
	}
	s.counts["word"]++
	v := s.visits[w.Visit]
	last := v.handled
	s.expect(v.who == whoIs(from), "delivery: a word of %v comes from %s", v, from.Player())
	s.expect(w.Reset == last.Reset && w.N == last.N+1 || w.Reset > last.Reset && w.N == 1,
		"delivery: word %d.%d of %v follows %d.%d", w.Reset, w.N, v, last.Reset, last.N)
	s.expect(bytes.Equal(w.Pad, padding(w.N)), "delivery: word %d of %v is garbled", w.N, v)
	v.handled = word{Reset: w.Reset, N: w.N}
}
