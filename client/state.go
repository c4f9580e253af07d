package client

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// state is a copy of all that a client predicts, after one tick.
type state struct {
	tick    uint64
	entries []entry // in the order of their entities
	values  []byte
}

type entry struct {
	entity     ecs.Entity
	components []ecs.ComponentID
	start      int
}

// capture copies the owned entities of a predicting world. Inputs are left zero, being no part of the state.
func (s *state) capture(w *ecs.World) {
	s.tick, s.entries, s.values = w.Tick(), s.entries[:0], s.values[:0]
	for table := range ecs.Tables(w, ecs.With[ecs.Owner]()) {
		for _, e := range table.Entities() {
			s.entries = append(s.entries, entry{entity: e, components: w.Raw().Components(e)})
		}
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Compare(a.entity, b.entity) })
	input := w.Game().Input()
	for i := range s.entries {
		entry := &s.entries[i]
		entry.start = len(s.values)
		for _, id := range entry.components {
			start := len(s.values)
			if s.values = append(s.values, w.Raw().Peek(entry.entity, id)...); input != nil && id == input.ID {
				clear(s.values[start:])
			}
		}
	}
}

// restore makes a world's owned entities those of the state, and leaves the rest.
func (s *state) restore(w *ecs.World) {
	for table := range ecs.Tables(w, ecs.With[ecs.Owner]()) {
		for _, e := range table.Entities() {
			if s.find(e) == nil {
				w.Despawn(e)
			}
		}
	}
	for i := range s.entries {
		s.put(w, &s.entries[i])
	}
	w.Raw().SetTick(s.tick)
}

// put writes one entity into a world.
func (s *state) put(w *ecs.World, entry *entry) {
	ensure(w, entry.entity, entry.components)
	values := s.values[entry.start:]
	for _, id := range entry.components {
		values = values[copy(w.Raw().Bytes(entry.entity, id), values):]
	}
}

// ensure makes e exist with exactly these components, which are in order, and reports whether it already did.
func ensure(w *ecs.World, e ecs.Entity, components []ecs.ComponentID) (existed bool) {
	if w.Alive(e) && slices.Equal(w.Raw().Components(e), components) {
		return true
	}
	w.Raw().Put(e, components)
	return false
}

func (s *state) find(e ecs.Entity) *entry {
	if i, found := slices.BinarySearchFunc(s.entries, e, func(a entry, e ecs.Entity) int { return cmp.Compare(a.entity, e) }); found {
		return &s.entries[i]
	}
	return nil
}

// value returns one component of an entry, or nil if the entry is nil or lacks it.
func (s *state) value(game *ecs.Game, entry *entry, component ecs.ComponentID) []byte {
	if entry == nil {
		return nil
	}
	start := entry.start
	for _, id := range entry.components {
		size := game.Components()[id].Plan.Size
		if id == component {
			return s.values[start : start+size]
		}
		start += size
	}
	return nil
}

func (s *state) equal(other *state) bool {
	return bytes.Equal(s.values, other.values) && slices.EqualFunc(s.entries, other.entries, func(a, b entry) bool {
		return a.entity == b.entity && slices.Equal(a.components, b.components)
	})
}

func (s *state) copy(from *state) {
	s.tick, s.entries, s.values = from.tick, append(s.entries[:0], from.entries...), append(s.values[:0], from.values...)
}
