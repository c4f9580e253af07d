package store

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
)

// Epoch returns the stamp that writes get now.
func (s *Store) Epoch() uint64 { return s.epoch }

// Advance starts a new epoch. No pointer into a column may be written after it.
func (s *Store) Advance() { s.epoch++ }

// Touch notes that a living entity's component may be written in this epoch.
func (s *Store) Touch(id ID, e wire.Entity) { s.written[id][e.Index()/wire.PageSize] = s.epoch }

// TouchColumn notes that a whole column may be written in this epoch.
func (s *Store) TouchColumn(t *Table, id ID) { t.columns[id].written = s.epoch }

// Touched adds the pages in which a component may have been written in or
// after an epoch. Entities that changed tables count under [Store.Reshaped].
func (s *Store) Touched(id ID, since uint64, pages *bitset.BitSet) {
	for number, epoch := range s.written[id] {
		if epoch >= since {
			pages.Set(uint(number))
		}
	}
	for _, t := range s.having[id] {
		if t.columns[id].written < since {
			continue
		}
		previous := ^uint32(0)
		for _, e := range t.Entities {
			if number := e.Index() / wire.PageSize; number != previous {
				pages.Set(uint(number))
				previous = number
			}
		}
	}
}

// Reshaped adds the pages in which an entity began, ended or changed tables in or after an epoch.
func (s *Store) Reshaped(since uint64, pages *bitset.BitSet) {
	for number := range s.pages {
		if s.pages[number].reshaped >= since {
			pages.Set(uint(number))
		}
	}
}

// Generations reports the generation of each slot's present or last holder.
func (s *Store) Generations(page int, generations *wire.Row) {
	for i, at := range s.slots[page*wire.PageSize:][:wire.PageSize] {
		generations[i] = int32(at.generation)
	}
}

// Census reports which of a page's slots are alive, and which have each component.
func (s *Store) Census(page int, has []uint64) (alive uint64) {
	clear(has)
	var run uint64
	slots := s.slots[page*wire.PageSize:][:wire.PageSize]
	for i, at := range slots {
		if at.table == nil {
			continue
		}
		run |= 1 << i
		if i+1 == len(slots) || slots[i+1].table != at.table {
			for _, id := range at.table.Components {
				has[id] |= run
			}
			alive, run = alive|run, 0
		}
	}
	return alive
}

// Matching returns the slots of a page whose entities have all of with and none of without.
func (s *Store) Matching(page int, with, without *Mask) (matching uint64) {
	for i, at := range s.slots[page*wire.PageSize:][:wire.PageSize] {
		if at.table != nil && at.table.Mask.Matches(with, without) {
			matching |= 1 << i
		}
	}
	return matching
}

// Gather copies one component of a page's entities into values, by slot, and
// returns the slots that have it. Other slots are left as they are.
func (s *Store) Gather(id ID, page int, values []byte) (present uint64) {
	slots := s.slots[page*wire.PageSize:][:wire.PageSize]
	for first := 0; first < len(slots); {
		t, row, count := slots[first].table, int(slots[first].row), 1
		if t != nil && t.Base(id) != nil {
			for first+count < len(slots) && slots[first+count].table == t && int(slots[first+count].row) == row+count {
				count++
			}
			copy(values[first*s.sizes[id]:], t.Rows(id, row, count))
			present |= (1<<count - 1) << first
		}
		first += count
	}
	return present
}
