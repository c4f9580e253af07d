package ecs

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/wire/codec"
)

// Velocity declares that V is how fast P changes, in units a second. The P of an
// entity that has both is then predicted from its V, and costs about half the
// bits. Where the two disagree it costs more, and arrives the same.
//
// Both must hold only stepped floats, as many in one as in the other, and in the same order.
func Velocity[P, V any]() Option {
	return func(g *Game) error {
		g.Finally(func(g *Game) error { return g.guide(reflect.TypeFor[P](), reflect.TypeFor[V]()) })
		return nil
	}
}

// guide gives a position's stepped layer its guide, and puts the velocity's just before it.
func (g *Game) guide(position, velocity reflect.Type) error {
	var at [2]int
	for i, t := range [...]reflect.Type{position, velocity} {
		c, err := g.Lookup(t)
		if err != nil {
			return err
		}
		at[i] = slices.IndexFunc(g.layers, func(l Layer) bool { return l.Plan == c.Plan })
		if at[i] < 0 || position == velocity || g.layers[at[i]].paired {
			return fmt.Errorf("the Velocity of %s: %s must be sent in steps, and be named in one Velocity only, once", position, t)
		}
	}
	p, v := g.layers[at[0]], g.layers[at[1]]
	var err error
	if p.Guide, err = p.Plan.GuideBy(v.Plan, g.rates.Replicate, g.rates.TicksPerFrame()); err != nil {
		return err
	}
	p.paired, v.paired = true, true
	for i := range v.Plan.Lanes {
		v.Plan.Lanes[i].Kind = codec.Rate
	}
	g.layers = slices.DeleteFunc(g.layers, func(l Layer) bool { return l.Plan == p.Plan || l.Plan == v.Plan })
	g.layers = slices.Insert(g.layers, min(at[0], at[1]), v, p)
	g.Agree("velocity", p.Plan.Name, v.Plan.Name)
	return nil
}
