package ecs

import (
	"unsafe"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
)

// Raw is untyped access to a world, for passes that know components only by
// ID. Games do not need it. Its changes apply at once, so it must not be used
// inside a query.
type Raw struct{ world *World }

// Raw returns untyped access to the world.
func (w *World) Raw() Raw { return Raw{w} }

// At returns the living entity with this index, or zero.
func (r Raw) At(index int) Entity { return r.world.store.At(index) }

// Bytes is [Get] by ID. A component of no size is empty, not nil.
func (r Raw) Bytes(e Entity, id ComponentID) []byte {
	size := r.world.game.components[id].Plan.Size
	if value := r.world.store.Write(id, uintptr(size), e); value != nil {
		return unsafe.Slice((*byte)(value), size)
	}
	return nil
}

// Put creates an entity under an id that another world chose, with zeroed
// components, in place of whatever holds its index. It ignores an id that no
// world hands out.
func (r Raw) Put(e Entity, components []ComponentID) {
	if e.Generation() == 0 || e.Index() >= wire.MaxEntities {
		return
	}
	s := &r.world.store
	var mask store.Mask
	for _, id := range components {
		mask.Add(id)
	}
	s.Claim(e)
	t := s.TableOf(mask)
	row := s.Insert(e, t)
	for _, id := range components {
		clear(t.Cell(id, row))
	}
}

// Components returns the components of e in the order of their IDs, or nil if
// it is not alive. The caller must not change them.
func (r Raw) Components(e Entity) []ComponentID {
	if t, _ := r.world.store.Locate(e); t != nil {
		return t.Components
	}
	return nil
}

// Peek is [Read] by ID, without the copy. The caller must not write through it.
func (r Raw) Peek(e Entity, id ComponentID) []byte {
	if t, row := r.world.store.Locate(e); t != nil && t.Base(id) != nil {
		return t.Cell(id, row)
	}
	return nil
}

// Passing returns the slots of a frame's page whose entities pass the filters.
func (r Raw) Passing(page *Page, filters []Filter) uint64 {
	slots := page.Alive
	for _, filter := range filters {
		switch {
		case filter == Everyone():
		case filter.without:
			slots &^= page.Has[r.world.game.id(filter.component)]
		default:
			slots &= page.Has[r.world.game.id(filter.component)]
		}
	}
	return slots
}

// Touched adds the pages in which anything may have changed since an earlier
// call, given that call's result. It must be called between systems.
func (r Raw) Touched(since uint64, pages *bitset.BitSet) (now uint64) {
	s := &r.world.store
	s.Reshaped(since, pages)
	for _, c := range r.world.game.components {
		s.Touched(c.ID, since, pages)
	}
	return r.Mark()
}

// Mark returns a value for [Raw.Touched] that leaves out all that came before.
func (r Raw) Mark() uint64 {
	r.world.store.Advance()
	return r.world.store.Epoch()
}

// SetTick moves the world's clock.
func (r Raw) SetTick(tick uint64) { r.world.tick = tick }

// PeekColumn is [Raw.Peek] for all the rows of a table that has the component.
func (Raw) PeekColumn(t Table, id ComponentID) []byte {
	return t.table.Rows(id, 0, len(t.table.Entities))
}
