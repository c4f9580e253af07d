package store

import (
	"unsafe"

	"github.com/tickwire/tickwire/wire"
)

// Mask is a set of components.
type Mask [MaxComponents / 64]uint64

// Has reports whether id is in the set.
func (m *Mask) Has(id ID) bool { return m[id/64]&(1<<(id%64)) != 0 }

// Add puts id in the set.
func (m *Mask) Add(id ID) { m[id/64] |= 1 << (id % 64) }

// Matches reports whether the set holds all of with and none of without.
func (m *Mask) Matches(with, without *Mask) bool {
	return with[0]&^m[0]|with[1]&^m[1]|with[2]&^m[2]|with[3]&^m[3]|
		without[0]&m[0]|without[1]&m[1]|without[2]&m[2]|without[3]&m[3] == 0
}

// Table holds the entities that have exactly one set of components.
type Table struct {
	Mask       Mask
	Components []ID
	Entities   []wire.Entity

	number   uint32 // its place among the store's
	reshaped uint64 // the epoch in which it last gained or lost a row

	sized   []ID     // the components that hold data
	columns []column // by ID

	anywhere district
	regions  map[uint32]*district
	dealt    int // the ids that its districts have dealt out and not got back

	// bases is nil for the components that the table lacks. As an array, it takes any ID unchecked.
	bases [MaxComponents]unsafe.Pointer
}

type column struct {
	size    int
	written uint64
	toggled *Table // the table that differs by this component alone, once known
}

// Columns start on a cache line and hold a whole number of pages, so that a
// vector loop needs no unaligned head and may read past the last row.
const columnAlign = 64

// TableOf returns the table for a set of components, creating it if need be.
func (s *Store) TableOf(mask Mask) *Table {
	if t := s.byMask[mask]; t != nil {
		return t
	}
	t := &Table{Mask: mask, number: uint32(len(s.tables)), columns: make([]column, len(s.sizes))}
	for i, size := range s.sizes {
		if id := ID(i); mask.Has(id) {
			t.Components, s.having[id] = append(t.Components, id), append(s.having[id], t)
			t.columns[id].size, t.bases[id] = size, unsafe.Pointer(t) // any address serves until there is a row
			if size > 0 {
				t.sized = append(t.sized, id)
			}
		}
	}
	t.anywhere.table = t
	s.tables, s.byMask[mask] = append(s.tables, t), t
	return t
}

// Toggle returns the table that has id if t lacks it, and lacks it if t has it.
func (s *Store) Toggle(t *Table, id ID) *Table {
	if next := t.columns[id].toggled; next != nil {
		return next
	}
	return s.link(t, id)
}

func (s *Store) link(t *Table, id ID) *Table {
	mask := t.Mask
	mask[id/64] ^= 1 << (id % 64)
	t.columns[id].toggled = s.TableOf(mask)
	return t.columns[id].toggled
}

// Base returns the address of a column's first row, or nil if t lacks the component.
func (t *Table) Base(id ID) unsafe.Pointer { return t.bases[id] }

// Cell returns one row of a column that t has.
func (t *Table) Cell(id ID, row int) []byte { return t.Rows(id, row, 1) }

func (t *Table) address(id ID, row int) unsafe.Pointer {
	return unsafe.Add(t.bases[id], row*t.columns[id].size)
}

// Set overwrites one row of a column that t has. The commonest sizes take no call to copy.
func (t *Table) Set(id ID, row int, value unsafe.Pointer) {
	switch cell, size := t.address(id, row), t.columns[id].size; size {
	case 4:
		*(*[4]byte)(cell) = *(*[4]byte)(value)
	case 8:
		*(*[8]byte)(cell) = *(*[8]byte)(value)
	case 12:
		*(*[12]byte)(cell) = *(*[12]byte)(value)
	case 16:
		*(*[16]byte)(cell) = *(*[16]byte)(value)
	default:
		copy(unsafe.Slice((*byte)(cell), size), unsafe.Slice((*byte)(value), size))
	}
}

// Rows returns consecutive rows of a column that t has.
func (t *Table) Rows(id ID, first, count int) []byte {
	size := t.columns[id].size
	return unsafe.Slice((*byte)(unsafe.Add(t.bases[id], first*size)), count*size)
}

func (t *Table) push(e wire.Entity) (row int) {
	row = len(t.Entities)
	if row == cap(t.Entities) {
		t.grow(max(2*row, wire.PageSize))
	}
	t.Entities = t.Entities[:row+1]
	t.Entities[row] = e
	return row
}

func (t *Table) grow(rows int) {
	for _, id := range t.sized {
		memory := make([]byte, rows*t.columns[id].size+columnAlign)
		memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%columnAlign:]
		copy(memory, t.Rows(id, 0, len(t.Entities)))
		t.bases[id] = unsafe.Pointer(&memory[0])
	}
	t.Entities = append(make([]wire.Entity, 0, rows), t.Entities...)
}
