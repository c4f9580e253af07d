package replica

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/zone"
)

const spareBatch = 128

// scan asks whether each player is interested in a replica.
func (s *Service) scan(r *Replica) {
	for i := 0; i < len(s.viewers) && !r.destroyed; i++ {
		s.decide(r, s.viewers[i])
	}
}

// decide subscribes or unsubscribes one player.
func (s *Service) decide(r *Replica, v *Viewer) {
	interested := true
	if len(r.binds) == 0 && r.Kind.Interest != nil {
		if s.asking { // an Interest function led here, and asking again might never end
			s.Invalidate(r)
			return
		}
		s.asking = true
		interested = r.Kind.Interest(s.world, v.seat, r.Name, r.Value)
		s.asking = false
	}
	if len(r.binds) > 0 { // perhaps since just now
		interested = s.zones.Seated(r.binds[len(r.binds)-1].zone, v.seat)
	}
	switch at, subscribed := r.find(v); {
	case r.destroyed:
	case interested && !subscribed:
		sub := s.subscription()
		*sub = subscription{replica: r, viewer: v}
		r.subscriptions = slices.Insert(r.subscriptions, at, sub)
		sub.owe()
	case subscribed && !interested:
		s.unsubscribe(r, at)
	}
}

func (s *Service) subscription() *subscription {
	if len(s.spare) == 0 {
		batch := make([]subscription, spareBatch)
		s.spare = slices.Grow(s.spare, 2*spareBatch)
		for i := range batch {
			s.spare = append(s.spare, &batch[i])
		}
	}
	sub := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return sub
}

func (r *Replica) find(v *Viewer) (at int, found bool) {
	return slices.BinarySearchFunc(r.subscriptions, v.number, func(sub *subscription, number uint64) int { return cmp.Compare(sub.viewer.number, number) })
}

func (s *Service) unsubscribe(r *Replica, at int) {
	sub := r.subscriptions[at]
	if sub.begun {
		sub.viewer.removals = append(sub.viewer.removals, r.ID.Slot)
	}
	sub.settle()
	*sub = subscription{}
	r.subscriptions, s.spare = slices.Delete(r.subscriptions, at, at+1), append(s.spare, sub)
}

// Join returns the viewer for a seat's new connection, subscribed to all that interests it.
func (s *Service) Join(seat *ecs.Seat) *Viewer {
	s.joined++
	v := newViewer(seat, s.joined, len(s.Kinds.list))
	s.viewers, s.bySeat[seat] = append(s.viewers, v), v
	s.Refresh(seat, false)
	return v
}

// Leave forgets a viewer.
func (s *Service) Leave(v *Viewer) {
	s.viewers = slices.DeleteFunc(s.viewers, func(other *Viewer) bool { return other == v })
	delete(s.bySeat, v.seat)
	for _, slot := range s.slots {
		if slot.replica == nil {
			continue
		}
		if at, subscribed := slot.replica.find(v); subscribed {
			s.unsubscribe(slot.replica, at)
		}
	}
}

// Refresh asks every replica's interest of one player. With resend, it also owes
// that player a snapshot of each.
func (s *Service) Refresh(seat *ecs.Seat, resend bool) {
	v := s.bySeat[seat]
	for i := 0; v != nil && i < len(s.slots); i++ {
		r := s.slots[i].replica
		if r == nil {
			continue
		}
		s.decide(r, v)
		if at, subscribed := r.find(v); subscribed && resend {
			r.subscriptions[at].resend = true
			r.subscriptions[at].owe()
		}
	}
}

// Bind makes a zone decide who gets a replica, over any earlier bind, and returns the bind's number.
func (s *Service) Bind(r *Replica, zone string) uint64 {
	s.bindings++
	s.list(r, bind{s.bindings, zone})
	s.scan(r)
	return s.bindings
}

func (s *Service) list(r *Replica, b bind) {
	s.zones = zone.Of(s.world)
	if s.unsaved(r); s.zones.Crossed == nil {
		s.zones.Crossed = s.Crossed
	}
	r.subscriptions = slices.Grow(r.subscriptions, min(s.world.Settings().Seats, spareBatch)) // they will come and go
	r.binds, s.bound[b.zone] = append(r.binds, b), append(s.bound[b.zone], r)
}

// Unbind undoes one bind, if it still stands.
func (s *Service) Unbind(r *Replica, number uint64) {
	if i := slices.IndexFunc(r.binds, func(b bind) bool { return b.number == number }); i >= 0 {
		s.unlist(r, r.binds[i].zone)
		r.binds = slices.Delete(r.binds, i, i+1)
		s.scan(r)
	}
}

func (s *Service) unlist(r *Replica, zone string) {
	s.unsaved(r)
	i := slices.Index(s.bound[zone], r)
	if s.bound[zone] = slices.Delete(s.bound[zone], i, i+1); len(s.bound[zone]) == 0 {
		delete(s.bound, zone)
	}
}

// Crossed takes in that a seat has entered or left a zone.
func (s *Service) Crossed(zone string, seat *ecs.Seat) {
	if len(s.bound[zone]) == 0 {
		return
	}
	if v := s.bySeat[seat]; v != nil {
		for _, r := range s.bound[zone] {
			s.decide(r, v)
		}
	}
}
