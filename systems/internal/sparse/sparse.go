// Package sparse holds per-viewer state for only the pages that a viewer sees.
package sparse

import "github.com/bits-and-blooms/bitset"

// usualPages is how many pages a viewer can see before its table must grow.
const usualPages = 6

// Table maps page numbers to values. The zero Table is empty.
type Table[T any] struct {
	// Pages is the set of pages that have a value. It is read-only.
	Pages bitset.BitSet

	places []uint32 // by page: 1 + its place in values, or 0
	values []T
	free   []uint32
}

// Find returns a page's value, or nil. It is valid until the next Ensure.
func (t *Table[T]) Find(page int) *T {
	if page >= len(t.places) || t.places[page] == 0 {
		return nil
	}
	return &t.values[t.places[page]-1]
}

// Ensure returns a page's value, adding a zero one if need be.
func (t *Table[T]) Ensure(page int) *T {
	if value := t.Find(page); value != nil {
		return value
	}
	return t.add(page)
}

func (t *Table[T]) add(page int) *T {
	var zero T
	if t.values == nil {
		t.places, t.values, t.free = make([]uint32, 0, 4*usualPages), make([]T, 0, usualPages), make([]uint32, 0, usualPages)
	}
	t.places = append(t.places, make([]uint32, max(page+1-len(t.places), 0))...)
	if last := len(t.free) - 1; last >= 0 {
		t.places[page], t.free = t.free[last], t.free[:last]
	} else {
		t.values = append(t.values, zero)
		t.places[page] = uint32(len(t.values))
	}
	t.Pages.Set(uint(page))
	value := t.Find(page)
	*value = zero
	return value
}

// Delete drops a page's value, if it has one.
func (t *Table[T]) Delete(page int) {
	if t.Find(page) != nil {
		t.free = append(t.free, t.places[page])
		t.places[page] = 0
		t.Pages.Clear(uint(page))
	}
}

// Rotor takes turns through a set of pages that changes between turns.
type Rotor struct{ next uint }

// Next returns the set's next page after the last one returned, wrapping
// around. The set must not be empty.
func (r *Rotor) Next(pages *bitset.BitSet) uint {
	page, found := pages.NextSet(r.next)
	if !found {
		page, _ = pages.NextSet(0)
	}
	r.next = page + 1
	return page
}
