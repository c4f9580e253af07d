package interest

import "github.com/tickwire/tickwire/ecs"

// Cadence is how often one kind of entity is sent, by its distance.
type Cadence struct {
	Component ecs.ComponentID
	Radii     []float32
	// Periods holds each ring's period, in frames.
	Periods []int
}

// Position returns the position component, or nil if the game has no rings.
func (r *Rules) Position() *ecs.ComponentInfo { return r.position }

// Cadences returns every kind's cadence, in order of precedence.
func (r *Rules) Cadences() (cadences []Cadence) {
	for _, k := range r.kinds {
		cadences = append(cadences, k.cadence())
	}
	if r.usual != nil {
		cadences = append(cadences, r.usual.cadence())
	}
	return cadences
}

func (k *kind) cadence() Cadence {
	c := Cadence{Component: k.component}
	for i, ring := range k.rings {
		c.Radii, c.Periods = append(c.Radii, ring.Radius), append(c.Periods, len(k.turns[i]))
	}
	return c
}
