// Package sparse holds per-viewer state for only the pages that a viewer sees.
package sparse

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire/simd"
)

const (
	// usualPages is how many pages a viewer can see before its table must grow.
	usualPages = 6
	// boldStep is the least by which it then grows, if the world has so many pages.
	// A view swells and shrinks, and doubling would take minutes to find its largest size.
	boldStep = 96
)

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

// Prefetch starts loading a page's value, if it has one, so that the cache misses of many overlap.
func (t *Table[T]) Prefetch(page int) {
	if value := t.Find(page); value != nil {
		simd.Prefetch(value)
	}
}

// PrefetchIndex starts loading what [Table.Find] reads, unless the world is so large that most would go unread.
func (t *Table[T]) PrefetchIndex() {
	const perLine, most = 16, 512
	for i := 0; i < len(t.places) && len(t.places) <= most; i += perLine {
		simd.Prefetch(&t.places[i])
	}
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
	t.Span(page + 1)
	if last := len(t.free) - 1; last >= 0 {
		t.places[page], t.free = t.free[last], t.free[:last]
	} else {
		if len(t.values) == cap(t.values) {
			t.grow()
		}
		t.values = append(t.values, zero)
		t.places[page] = uint32(len(t.values))
	}
	t.Pages.Set(uint(page))
	value := t.Find(page)
	*value = zero
	return value
}

func (t *Table[T]) grow() {
	size := usualPages
	if held := len(t.values); held > 0 {
		size = max(2*held, min(held+boldStep, len(t.places)))
	}
	t.values, t.free = append(make([]T, 0, size), t.values...), make([]uint32, 0, size)
}

// Span prepares the table, and some sets of pages, for a world of so many. It leaves room for the world to grow.
func (t *Table[T]) Span(pages int, sets ...*bitset.BitSet) {
	if pages <= len(t.places) {
		return
	}
	last := uint(pages + pages/4 + 4*usualPages)
	t.places = slices.Grow(t.places, int(last)-len(t.places))[:last]
	t.Pages.Set(last).Clear(last)
	for _, set := range sets {
		set.Set(last).Clear(last)
	}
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
