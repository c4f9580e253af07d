package store

import (
	"errors"
	"maps"
	"math/bits"
	"slices"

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

// ErrLayout reports a layout that no store could have had.
var ErrLayout = errors.New("its entity tables contradict each other")

// Layout describes the store, with tables in the order of [Store.Tables].
func (s *Store) Layout() Layout {
	layout := Layout{Generations: make([]uint32, len(s.slots))}
	for index, at := range s.slots {
		layout.Generations[index] = at.generation
	}
	fullPages := map[*Table][]uint32{}
	for number, p := range s.pages {
		if ^p.taken == 0 && p.home != nil {
			fullPages[p.home.table] = append(fullPages[p.home.table], uint32(number))
		}
	}
	for _, t := range s.tables {
		table := TableLayout{Mask: t.Mask, Indexes: make([]uint32, len(t.Entities)), Pages: fullPages[t]}
		for row, e := range t.Entities {
			table.Indexes[row] = e.Index()
		}
		for _, region := range append(slices.Sorted(maps.Keys(t.regions)), 0) {
			for _, number := range t.district(region).open {
				table.Pages = append(table.Pages, uint32(number))
			}
		}
		for _, number := range table.Pages {
			table.Regions = append(table.Regions, s.pages[number].home.region)
		}
		layout.Tables = append(layout.Tables, table)
	}
	return layout
}

// Rebuild fills an empty store with a layout's entities, their components
// zeroed. Tables of one mask merge, in order.
func (s *Store) Rebuild(layout Layout) error {
	if len(layout.Generations)%wire.PageSize != 0 || len(layout.Generations) > wire.MaxEntities {
		return ErrLayout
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
				return ErrLayout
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
				return ErrLayout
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
