// Package interest decides which entities each player sees, and which of them
// are due in a frame. It works on pages: 64 entities at a time, as bit sets.
package interest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

const (
	maxRings = 4
	// hysteresis is how much further out than it entered an entity leaves a
	// ring, so that one on the edge does not flap.
	hysteresis = 0.1
	// Entities take turns in groups of eight neighbours, whose ids cost a bit each.
	phaseGroup    = 8
	groupsPerPage = 64 / phaseGroup
	slowestHz     = 0.1
)

// Ring is a sphere around a viewer, and the rate for the entities in it.
type Ring struct {
	Radius float32
	Hz     float64
}

// Rules is what a game declared. The options of package systems fill it.
type Rules struct {
	// Spatial says that the game declares a position, before it is resolved.
	Spatial              bool
	Always, AlwaysToTeam []ecs.ComponentID
	Private              []ecs.ComponentID
	Leaders              []Property[ecs.Entity]
	Weights              []Property[float32]
	Filters, Reveals     []Filter
	Priorities           []Priority

	position *ecs.ComponentInfo
	usual    *kind
	kinds    []*kind
}

// Property is a fact about the entities that have a component.
type Property[V any] struct {
	Component ecs.ComponentID
	Of        func(*ecs.World, ecs.Entity) V
}

// Filter is a game's own test for the entities that have a component.
type Filter struct {
	Component ecs.ComponentID
	Shows     func(*ecs.World, *ecs.Seat, ecs.Entity) bool
}

// kind is the rings for the entities that have a component.
type kind struct {
	component ecs.ComponentID
	rings     []Ring
	// limits holds each ring's squared radius for entering, then for staying.
	limits []float32
	// watch holds those of the outermost ring, and that for entering the next if there is one.
	watch []float32
	// turns holds, for each ring, the slots that are due at each phase of its period.
	turns [][]uint64
}

// SetPosition names the position component and the usual rings.
func (r *Rules) SetPosition(position *ecs.ComponentInfo, rings []Ring, rates ecs.Rates) (err error) {
	if r.position != nil {
		return errors.New("a game has one Interest; use InterestOf for a kind of entity")
	}
	r.position = position
	r.usual, err = newKind(position, rings, rates)
	return err
}

// AddKind gives the entities that have a component their own rings.
func (r *Rules) AddKind(component *ecs.ComponentInfo, rings []Ring, rates ecs.Rates) error {
	if !r.Spatial {
		return errors.New("InterestOf needs an Interest, which names the position component")
	}
	k, err := newKind(component, rings, rates)
	r.kinds = append(r.kinds, k)
	return err
}

func newKind(component *ecs.ComponentInfo, rings []Ring, rates ecs.Rates) (*kind, error) {
	if len(rings) == 0 || len(rings) > maxRings {
		return nil, fmt.Errorf("interest of %s: give 1 to %d rings", component.Type, maxRings)
	}
	k := &kind{component: component.ID, rings: rings}
	var inner float32
	for _, ring := range rings {
		if !(ring.Radius > inner) || !(ring.Hz >= slowestHz) {
			return nil, fmt.Errorf("interest of %s: ring %+v must be wider than the one before, and at least %g Hz", component.Type, ring, slowestHz)
		}
		inner = ring.Radius
		stay := ring.Radius * (1 + hysteresis)
		k.limits = append(k.limits, ring.Radius*ring.Radius, stay*stay)
		k.turns = append(k.turns, turnsOf(max(int(math.Round(float64(rates.Replicate)/ring.Hz)), 1)))
	}
	last := len(k.limits) - 2
	if k.watch = slices.Clone(k.limits[last:]); last > 0 {
		k.watch = append(k.watch, k.limits[last-2])
	}
	return k, nil
}

// turnsOf phases a slow ring by entity, not by viewer, so that all who see an
// entity get it in the same frames and can share one encoding.
func turnsOf(period int) []uint64 {
	turns := make([]uint64, period)
	for phase := range turns {
		for group := range groupsPerPage {
			if (phase+group)%period == 0 {
				turns[phase] |= (1<<phaseGroup - 1) << (group * phaseGroup)
			}
		}
	}
	return turns
}

func (k *kind) outermost() float32 { return k.rings[len(k.rings)-1].Radius }
