package ecs

import "github.com/tickwire/tickwire/wire"

// FrameRing is how many frames are kept.
const FrameRing = 32

// Frame is the world as it travels, quantized at one tick. Frames share the
// pages, and pages share the rows, that did not change between them.
type Frame struct {
	Number uint64
	// Pages is indexed by page number; nil where no entity ever was.
	Pages []*Page
}

// Page is 64 entities of a frame. Each uint64 in it is a set of slots.
type Page struct {
	Alive uint64
	// Has says which slots have each component, by ID.
	Has []uint64
	// Layers holds the lanes of each [Layer], or nil if no slot has it.
	Layers [][]wire.Row
	// Shown is the slots that have any layer for an audience.
	Shown [Audiences]uint64
	// TeamOnly is the slots that have a layer which their team gets and the public does not.
	TeamOnly uint64
	// Ahead is the slots that have a component which their owner simulates.
	Ahead uint64
	*Roster

	// Frame is the frame in which this version of the page appeared.
	Frame uint64
	// Changes says how it differs from the frame before that.
	Changes Changes
}

// Roster says who holds each slot of a page.
type Roster struct{ Generations, Owners, Teams wire.Row }

// Changes is how a page differs from its previous version.
type Changes struct {
	// Values is the slots with a changed lane; Motion, those with one in a layer that moves.
	Values, Motion [Audiences]uint64
	// Shape is the slots that gained or lost a layer.
	Shape [Audiences]uint64
	// Replaced is the slots whose entity began or ended.
	Replaced uint64
	// Regrouped reports any change of entities, components, owners or teams.
	Regrouped bool
}

// Page returns one page of the frame, or nil.
func (f *Frame) Page(number int) *Page {
	if uint(number) >= uint(len(f.Pages)) {
		return nil
	}
	return f.Pages[number]
}
