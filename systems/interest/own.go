package interest

import (
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

// Priority is a game's own urgency for the entities that have a component.
type Priority struct {
	Component ecs.ComponentID
	Of        func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity, usual float32) float32
}

// reveal adds to a view the slots that the game's own rules show it, unless a filter hides them.
func (p *Pass) reveal(v *View, number int, s *seen) {
	var shown uint64
	rules := &p.pages[number]
	for _, rule := range p.rules.Reveals {
		for left := p.frame.Pages[number].Has[rule.Component] &^ (s.inView | shown | rules.following); left != 0; left &= left - 1 {
			if slot := bits.TrailingZeros64(left); rule.Shows(p.world, v.Seat, p.entity(number, slot)) {
				shown |= 1 << slot
			}
		}
	}
	s.inView |= p.filter(v, number, shown, 0)
	s.withheld &^= s.inView
}

// prioritize lets the game's own rules change the urgency of some slots, within the usual bounds.
func (p *Pass) prioritize(v *View, number int, slots uint64, urgency *[wire.PageSize]float32) {
	for _, rule := range p.rules.Priorities {
		for left := slots & p.frame.Pages[number].Has[rule.Component]; left != 0; left &= left - 1 {
			slot := bits.TrailingZeros64(left)
			e := p.entity(number, slot)
			if !p.stillHas(e, rule.Component) {
				continue
			}
			if own := rule.Of(p.world, v.Seat, e, urgency[slot]); own == own {
				urgency[slot] = min(max(own, minNearness/maxWeight), maxWeight)
			}
		}
	}
}
