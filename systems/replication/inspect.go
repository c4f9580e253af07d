package replication

import (
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
)

// Standing is where one entity stands with one client.
type Standing struct {
	interest.Verdict
	// Visible says that the client may know of the entity, Held that it has been
	// sent, and Overdue that its turn came and the budget had no room.
	Visible, Held, Overdue bool
	// Age is how many frames old the state last sent is: zero if it is current, and at most [ecs.FrameRing].
	Age int
}

// Eye returns the centre of the client's rings, if it has one.
func (v *Viewer) Eye() (ecs.Vec3, bool) { return v.view.Eye() }

// Visible returns the slots of a page that the client may know of.
func (v *Viewer) Visible(page int) uint64 {
	if l := v.ledgers.Find(page); l != nil {
		return l.known | l.stale
	}
	return 0
}

// Explain says what a client has been sent of an entity, and why. It changes nothing.
func (s *Sender) Explain(v *Viewer, e ecs.Entity) (standing Standing) {
	number, slot := e.Page()
	page, l := s.frames.Newest().Page(number), v.ledgers.Find(number)
	if l != nil && page != nil && uint32(page.Generations[slot]) == e.Generation() {
		standing.Visible, standing.Held, standing.Overdue = (l.known|l.stale)>>slot&1 != 0, l.known>>slot&1 != 0, l.overdue>>slot&1 != 0
	}
	if standing.Held && l.stale>>slot&1 != 0 {
		standing.Age = int(min(s.frames.Newest().Number-l.dated+uint64(l.newestHeld(slot)), ecs.FrameRing))
	}
	if standing.Verdict = s.interest.Explain(&v.view, e, standing.Visible); !standing.Near {
		standing.Period *= max(v.Divisor, 1)
	}
	return standing
}

// newestHeld returns the age of the newest frame in which a slot is held, or [ecs.FrameRing].
func (l *ledger) newestHeld(slot int) int {
	for ages := l.filled; ages != 0; ages &= ages - 1 {
		if age := bits.TrailingZeros32(ages); *l.heldAt(age)>>slot&1 != 0 {
			return age
		}
	}
	return ecs.FrameRing
}

// Value is one component as it travelled.
type Value struct {
	Layer *ecs.Layer
	Lanes []int32
}

// Values copies the state last sent of an entity; nil if none was, or if its frame has left the ring.
func (s *Sender) Values(e ecs.Entity, standing Standing) (values []Value) {
	if !standing.Held || standing.Age == ecs.FrameRing {
		return nil
	}
	number, slot := e.Page()
	page := s.frames.At(s.frames.Newest().Number - uint64(standing.Age)).Page(number)
	for _, layer := range s.encoder.layers[standing.Audience] {
		if page.Has[layer.component]>>slot&1 != 0 {
			lanes := appendSlot(make([]int32, 0, len(layer.lanes)), page.Layers[layer.index], slot)
			values = append(values, Value{&s.frames.World().Game().Layers()[layer.index], lanes})
		}
	}
	return values
}
