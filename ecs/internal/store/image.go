package store

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/wire"
)

// Image is a copy of a store, which shares no memory with it.
type Image struct {
	Generations []uint32 // by entity index
	Tables      []TableImage

	source *Store
	epoch  uint64 // of the copy
	homes  []home
}

// TableImage is one table's part of an [Image].
type TableImage struct {
	Components []ID
	Entities   []wire.Entity
	Columns    [][]byte // in the order of Components

	written Mask
}

// home says which district a page serves.
type home struct {
	table, region, page uint32
	open                uint8 // 1 if it has a free index
}

// Copy brings an image up to date. If that is of this store, it skips the
// columns and pages that cannot have changed.
func (s *Store) Copy(into *Image) {
	if into.source != s {
		*into = Image{source: s}
	}
	into.Generations = append(into.Generations, make([]uint32, len(s.slots)-len(into.Generations))...)
	for _, t := range s.tables[len(into.Tables):] {
		into.Tables = append(into.Tables, TableImage{Components: t.Components, Columns: make([][]byte, len(t.Components))})
	}
	s.copyPages(into)
	s.markWritten(into)
	for i, t := range s.tables {
		image, reshaped := &into.Tables[i], t.reshaped >= into.epoch
		if reshaped {
			image.Entities = append(slices.Grow(image.Entities[:0], cap(t.Entities)), t.Entities...)
		}
		for at, id := range t.Components {
			if c := &t.columns[id]; reshaped || c.written >= into.epoch || image.written.Has(id) {
				image.Columns[at] = append(slices.Grow(image.Columns[at][:0], cap(t.Entities)*c.size), t.Rows(id, 0, len(t.Entities))...)
			}
		}
		image.written = Mask{}
	}
	into.epoch = s.epoch
}

func (s *Store) copyPages(into *Image) {
	into.homes = slices.Grow(into.homes[:0], len(s.pages))
	for number := range s.pages {
		p := &s.pages[number]
		if p.reshaped >= into.epoch {
			generations := into.Generations[number*wire.PageSize:][:wire.PageSize]
			for i, at := range s.slots[number*wire.PageSize:][:wire.PageSize] {
				generations[i] = at.generation
			}
		}
		switch d := p.home; {
		case d == nil:
		case ^p.taken == 0:
			into.homes = append(into.homes, home{d.table.number, d.region, uint32(number), 0})
		case d.open[0] == number:
			for _, open := range d.open {
				into.homes = append(into.homes, home{d.table.number, d.region, uint32(open), 1})
			}
		}
	}
}

// markWritten finds the columns in which single entities may have been written.
func (s *Store) markWritten(into *Image) {
	for id := range s.sizes {
		for number, epoch := range s.written[id] {
			if epoch < max(into.epoch, 1) {
				continue
			}
			var last *Table
			for _, at := range s.slots[number*wire.PageSize:][:wire.PageSize] {
				if at.table != last && at.table != nil {
					last = at.table
					into.Tables[last.number].written.Add(ID(id))
				}
			}
		}
	}
}

// Pages returns each table's [TableLayout.Pages] and [TableLayout.Regions].
func (m *Image) Pages() []TableLayout {
	slices.SortStableFunc(m.homes, func(a, b home) int {
		// Full pages stay in order of number, and anywhere, being zero, comes after the regions.
		return cmp.Or(cmp.Compare(a.open, b.open), int(a.open)*cmp.Compare(a.region-1, b.region-1))
	})
	tables := make([]TableLayout, len(m.Tables))
	for _, h := range m.homes {
		t := &tables[h.table]
		t.Pages, t.Regions = append(t.Pages, h.page), append(t.Regions, h.region)
	}
	return tables
}
