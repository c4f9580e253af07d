package store

import (
	"errors"
	"math/bits"

	"github.com/tickwire/tickwire/wire"
)

// Layout is all of a store but its column data: enough to rebuild one that
// iterates in the same order and hands out the same ids.
type Layout struct {
	Generations []uint32 // by entity index
	Tables      []TableLayout
}

// TableLayout is one table's part of a [Layout].
type TableLayout struct {
	Mask    Mask
	Indexes []uint32 // by row
	// Pages lists the pages that serve the table: the full ones, then each
	// region's free list. Regions holds the region of each.
	Pages, Regions []uint32
}

// errLayout reports a layout that no store could have had.
var errLayout = errors.New("its entity tables contradict each other")

// Rebuild fills an empty store with a layout's entities, their components
// zeroed. Tables of one mask merge, in order.
func (s *Store) Rebuild(layout Layout) error {
	if len(layout.Generations)%wire.PageSize != 0 || len(layout.Generations) > wire.MaxEntities {
		return errLayout
	}
	s.growTo(len(layout.Generations) / wire.PageSize)
	for index, generation := range layout.Generations {
		s.slots[index].generation = generation
	}
	for _, table := range layout.Tables {
		t := s.TableOf(table.Mask)
		if rows := len(t.Entities) + len(table.Indexes); rows > cap(t.Entities) {
			t.grow(max(2*cap(t.Entities), (rows+wire.PageSize-1)&^(wire.PageSize-1)))
		}
		for _, index := range table.Indexes {
			if uint(index) >= uint(len(s.slots)) || s.slots[index].table != nil || s.slots[index].generation == 0 {
				return errLayout
			}
			s.pages[index/wire.PageSize].taken |= 1 << (index % wire.PageSize)
			s.Insert(wire.NewEntity(index, s.slots[index].generation), t)
		}
	}
	return s.rebuildDistricts(layout)
}

func (s *Store) rebuildDistricts(layout Layout) error {
	for _, table := range layout.Tables {
		t := s.TableOf(table.Mask)
		for i, number := range table.Pages {
			if i >= len(table.Regions) || number == 0 || uint(number) >= uint(len(s.pages)) || s.pages[number].home != nil {
				return errLayout
			}
			p := &s.pages[number]
			p.home = t.district(table.Regions[i])
			t.dealt += bits.OnesCount64(p.taken)
			if ^p.taken != 0 {
				p.home.open = append(p.home.open, int(number))
			}
		}
	}
	for number, p := range s.pages {
		if number > 0 && p.home == nil && p.taken == 0 {
			s.spare.Set(uint(number))
		}
	}
	return nil
}
