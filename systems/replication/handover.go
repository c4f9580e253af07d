package replication

import "github.com/tickwire/tickwire/ecs"

// Holdings is the entities that a client may hold: a set of slots for each page.
type Holdings map[int]uint64

// Handover returns what the viewer's client may hold.
func (v *Viewer) Handover() Holdings {
	h := Holdings{}
	for page := range v.ledgers.Pages.EachSet() {
		l := v.ledgers.Find(int(page))
		h[int(page)] = l.known | l.leaving
	}
	for sent := range v.flight.All {
		h[int(sent.page)] |= sent.slots
	}
	return h
}

// Adopt tells a new viewer what its client holds as of a frame. Each of those
// entities is then sent in full or removed, so the client's view never empties.
func (v *Viewer) Adopt(frame *ecs.Frame, h Holdings) {
	v.frame = frame.Number
	for page, slots := range h {
		if page < 0 || page >= len(frame.Pages) || slots == 0 {
			continue
		}
		l := v.ledgers.Ensure(page)
		l.date(frame.Number)
		l.known = slots
		l.forget(slots)
		l.restate(slots)
		v.waiting.Set(uint(page))
	}
}
