package ecs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// Audience is what a viewer is to an entity, which decides what it is sent.
type Audience uint8

// The audiences.
const (
	ToPublic Audience = iota
	ToTeam
	ToOwner
	// Audiences is the number of audiences.
	Audiences
)

// Layer is one form in which a component travels. A [Predicted] component has
// two: an exact one for its owner and a stepped one for others.
type Layer struct {
	Component ComponentID
	Plan      *wire.Plan
	// For says which audiences get this layer.
	For [Audiences]bool
	// Moves reports whether the client interpolates any of its fields.
	Moves bool
	// Status reports whether its deltas take [codec.Writer.Status].
	Status bool
	// Guide, if not nil, predicts the layer from the one before, for entities that have both.
	Guide *codec.Guide

	maxBits int
	paired  bool // by [Velocity]
}

// Layers returns all that can travel, in wire order. The caller must not change it.
func (g *Game) Layers() []Layer { return g.layers }

func (g *Game) addLayers(c ComponentInfo) error {
	if c.Policy&ServerOnly != 0 {
		return nil
	}
	audiences := [Audiences]bool{c.Policy&(OwnerOnly|TeamOnly) == 0, c.Policy&OwnerOnly == 0, true}
	g.Agree(c.Policy)
	if c.Policy&(Predicted|ClientOwned) == Predicted {
		exact, err := wire.NewExactPlan(c.Type)
		if err != nil {
			return err
		}
		g.addLayer(c.ID, exact, [Audiences]bool{ToOwner: true})
		audiences[ToOwner] = false
	}
	if slices.Contains(audiences[:], true) {
		g.addLayer(c.ID, c.Plan, audiences)
	}
	var alone store.Mask
	alone.Add(c.ID)
	return g.checkSize(&alone)
}

func (g *Game) addLayer(id ComponentID, plan *wire.Plan, audiences [Audiences]bool) {
	moves := slices.ContainsFunc(plan.Fields, func(f wire.Field) bool { return f.Lerp })
	g.layers = append(g.layers, Layer{Component: id, Plan: plan, For: audiences, Moves: moves, Status: codec.IsStatus(plan.Lanes), maxBits: codec.MaxBits(plan.Lanes)})
	g.Agree("layer", plan, audiences)
}

// checkSize reports an entity of these components that might not fit a packet.
func (g *Game) checkSize(components *store.Mask) error {
	for audience := range Audiences {
		var names []string
		size := len(g.layers)
		for _, layer := range g.layers {
			if layer.For[audience] && components.Has(layer.Component) {
				size += layer.maxBits
				names = append(names, layer.Plan.Name)
			}
		}
		if size > maxEntityBits {
			return fmt.Errorf("an entity with %s can take %d bytes in a packet, and the limit is %d; give fields ranges, or split the entity",
				strings.Join(names, ", "), size/8, maxEntityBits/8)
		}
	}
	return nil
}
