package interest

import (
	"math/bits"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/simd"
)

// Weights and nearness are bounded, so that nothing waits without end.
const (
	maxWeight   = 64
	minNearness = 1.0 / 32
)

// Urgency says how fast each of a page's slots gains priority while it waits to
// be sent: the game's weight for it, times its nearness, which halves at the
// edge of the innermost ring.
func (p *Pass) Urgency(v *View, number int, slots uint64, urgency *[wire.PageSize]float32) {
	var placed uint64
	var perSquared float32
	if v.hasEye && p.space.Page(number) != nil {
		placed, perSquared = p.space.Page(number).Present, 1/p.rules.usual.limits[0]
		simd.Distances(urgency, &p.space.Page(number).Points, v.eye.Array())
	}
	weights := p.weigh(number)
	for left := slots; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		nearness := float32(1)
		if placed&(1<<slot) != 0 {
			if nearness = 1 / (1 + urgency[slot]*perSquared); !(nearness > minNearness) {
				nearness = minNearness
			}
		}
		urgency[slot] = nearness * weights[slot]
	}
	if p.rules.Priorities != nil {
		p.prioritize(v, number, slots, urgency)
	}
}

var unweighted = func() (weights [wire.PageSize]float32) {
	for slot := range weights {
		weights[slot] = 1
	}
	return weights
}()

// weigh asks the game for a page's weights, at most once a frame.
func (p *Pass) weigh(number int) *[wire.PageSize]float32 {
	s := &p.pages[number]
	switch {
	case len(p.rules.Weights) == 0:
		return &unweighted
	case s.weights == nil:
		s.weights = new([wire.PageSize]float32)
	case s.weighed == p.frame.Number:
		return s.weights
	}
	*s.weights, s.weighed = unweighted, p.frame.Number
	for _, rule := range p.rules.Weights {
		for left := p.frame.Pages[number].Has[rule.Component]; left != 0; left &= left - 1 {
			slot := bits.TrailingZeros64(left)
			e := p.entity(number, slot)
			if !p.stillHas(e, rule.Component) {
				continue
			}
			if weight := s.weights[slot] * rule.Of(p.world, e); weight == weight {
				s.weights[slot] = min(max(weight, 1.0/maxWeight), maxWeight)
			}
		}
	}
	return s.weights
}
