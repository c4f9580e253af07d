// Package store keeps entities in archetype tables of untyped, pointer-free
// columns. It knows components only by number and size.
package store

import (
	"math/bits"
	"unsafe"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
)

// ID numbers a component.
type ID = uint8

// MaxComponents is the number of distinct IDs.
const MaxComponents = 256

// Store holds the entities of one world.
type Store struct {
	sizes  []int
	tables []*Table
	having [][]*Table // by component
	byMask map[Mask]*Table
	slots  []slot
	pages  []page
	spare  bitset.BitSet // empty pages that serve no district

	// epoch stamps everything that may have been written. See [Store.Touched].
	epoch   uint64
	written [MaxComponents][]uint64 // by page
}

// slot locates the holder of one entity index.
type slot struct {
	table      *Table // nil unless alive
	row        uint32
	generation uint32
}

// New returns an empty store for components of these sizes.
func New(sizes []int) *Store {
	s := &Store{sizes: sizes, having: make([][]*Table, len(sizes)), byMask: map[Mask]*Table{}, epoch: 1}
	s.TableOf(Mask{})
	return s
}

// Tables returns every table, in the order of their creation. The first has no components.
func (s *Store) Tables() []*Table { return s.tables }

// Candidates returns tables, in that order, among which are all that have these components.
func (s *Store) Candidates(with *Mask) []*Table {
	fewest := s.tables
	for word, ids := range with {
		for ; ids != 0; ids &= ids - 1 {
			if tables := s.having[64*word+bits.TrailingZeros64(ids)]; len(tables) < len(fewest) {
				fewest = tables
			}
		}
	}
	return fewest
}

// Pages returns the number of pages in use.
func (s *Store) Pages() int { return len(s.pages) }

// Locate returns the table and row of e, or nil if e is not alive. Any value of e is safe.
func (s *Store) Locate(e wire.Entity) (*Table, int) {
	if index := uint(e.Index()); index < uint(len(s.slots)) {
		if at := &s.slots[index]; at.generation == e.Generation() {
			return at.table, int(at.row)
		}
	}
	return nil, 0
}

// Read returns the address of a component of the given size, or nil. Any value of e is safe.
func (s *Store) Read(id ID, size uintptr, e wire.Entity) unsafe.Pointer {
	if uint(uint32(e)) < uint(len(s.slots)) {
		if at := s.slots[uint32(e)]; at.generation == uint32(e>>32) && at.table != nil && at.table.bases[id] != nil {
			return unsafe.Add(at.table.bases[id], uintptr(at.row)*size)
		}
	}
	return nil
}

// Write is [Store.Read] and [Store.Touch] in one. Both spell out the methods of e, to stay small enough to inline.
func (s *Store) Write(id ID, size uintptr, e wire.Entity) unsafe.Pointer {
	if uint(uint32(e)) < uint(len(s.slots)) {
		if at := s.slots[uint32(e)]; at.generation == uint32(e>>32) && at.table != nil && at.table.bases[id] != nil {
			s.written[id][uint32(e)/wire.PageSize] = s.epoch
			return unsafe.Add(at.table.bases[id], uintptr(at.row)*size)
		}
	}
	return nil
}

// At returns the living entity with this index, or zero.
func (s *Store) At(index int) wire.Entity {
	if uint(index) >= uint(len(s.slots)) || s.slots[index].table == nil {
		return 0
	}
	return wire.NewEntity(uint32(index), s.slots[index].generation)
}

func (s *Store) growTo(pages int) {
	added := pages - len(s.pages)
	if added <= 0 {
		return
	}
	s.pages = append(s.pages, make([]page, added)...)
	s.slots = append(s.slots, make([]slot, added*wire.PageSize)...)
	for id := range s.sizes {
		s.written[id] = append(s.written[id], make([]uint64, added)...)
	}
}

// Insert brings a reserved entity to life in t. The caller fills every column of the row.
func (s *Store) Insert(e wire.Entity, t *Table) (row int) {
	row, t.reshaped = t.push(e), s.epoch
	at := &s.slots[e.Index()]
	at.table, at.row = t, uint32(row)
	s.pages[e.Index()/wire.PageSize].reshaped = s.epoch
	return row
}

// Move carries a living entity to another table, with the components that both
// have. The caller fills the others.
func (s *Store) Move(e wire.Entity, to *Table) (row int) {
	from, oldRow := s.Locate(e)
	row = s.Insert(e, to)
	for _, id := range from.sized {
		if to.Mask.Has(id) {
			to.Set(id, row, from.address(id, oldRow))
		}
	}
	s.vacate(from, oldRow)
	return row
}

// Remove ends e, if it is alive.
func (s *Store) Remove(e wire.Entity) {
	t, row := s.Locate(e)
	if t == nil {
		return
	}
	s.vacate(t, row)
	s.slots[e.Index()].table = nil
	s.release(e)
}

// vacate fills a row with the table's last.
func (s *Store) vacate(t *Table, row int) {
	last := len(t.Entities) - 1
	if row != last {
		for _, id := range t.sized {
			t.Set(id, row, t.address(id, last))
		}
		t.Entities[row] = t.Entities[last]
		s.slots[t.Entities[row].Index()].row = uint32(row)
	}
	t.Entities, t.reshaped = t.Entities[:last], s.epoch
}

// Bytes returns the memory that the store holds.
func (s *Store) Bytes() int {
	total := cap(s.slots)*int(unsafe.Sizeof(slot{})) + cap(s.pages)*(int(unsafe.Sizeof(page{}))+8*len(s.sizes))
	for _, t := range s.tables {
		row := int(unsafe.Sizeof(wire.Entity(0)))
		for _, id := range t.sized {
			row += s.sizes[id]
		}
		total += int(unsafe.Sizeof(*t)) + len(t.columns)*int(unsafe.Sizeof(column{})) + cap(t.Entities)*row
	}
	return total
}
