package ecs

import (
	"unsafe"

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

// SetTick moves the world's clock.
func (r Raw) SetTick(tick uint64) { r.world.tick = tick }
