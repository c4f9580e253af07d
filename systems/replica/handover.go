package replica

import (
	"maps"
	"slices"
)

// Holdings is the names of the replicas that a client will have once its channel
// has arrived, by slot. One that it is owed a removal of has no name.
type Holdings map[uint16]string

// Handover returns what a viewer's client holds.
func (s *Service) Handover(v *Viewer) Holdings {
	h := Holdings{}
	for _, slot := range v.removals {
		h[slot] = ""
	}
	for _, r := range s.byName {
		if at, subscribed := r.find(v); subscribed && r.subscriptions[at].begun {
			h[r.ID.Slot] = r.Name
		}
	}
	return h
}

// Adopt tells a new viewer what its client holds. It is owed a snapshot of each
// of those replicas that still interests it, and a removal of the others.
func (s *Service) Adopt(v *Viewer, h Holdings) {
	for _, slot := range slices.Sorted(maps.Keys(h)) {
		if r := s.byName[h[slot]]; r != nil && r.ID.Slot == slot {
			if at, subscribed := r.find(v); subscribed {
				r.subscriptions[at].begun, r.subscriptions[at].resend = true, true
				continue
			}
		}
		v.removals = append(v.removals, slot)
	}
}

// Clear removes every copy, and returns them in the order of their slots.
func (m *Mirror) Clear() (removed []*Copy) {
	for slot := 0; len(m.bySlot) > 0; slot++ {
		if c := m.bySlot[slot]; c != nil {
			c.Removed, removed = true, append(removed, c)
			delete(m.bySlot, slot)
		}
	}
	clear(m.byName)
	return removed
}
