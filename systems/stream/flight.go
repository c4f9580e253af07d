package stream

import (
	"slices"

	"github.com/tickwire/tickwire/wire/transport"
)

const (
	minFlight = 32
	// maxFlight bounds what is remembered for a client that acknowledges nothing.
	maxFlight = 1 << 13
)

// Flight remembers what a pass put in packets whose fate is not yet known.
type Flight[T any] struct {
	// Usual is how many items to make room for at once.
	Usual int

	items []carried[T]
	head  int
}

type carried[T any] struct {
	seq  uint64
	item T
}

// Add notes that the packet numbered seq carries an item.
func (f *Flight[T]) Add(seq uint64, item T) {
	// Moving to the front early keeps a short flight in the same few cache lines.
	if full := len(f.items) == cap(f.items); full || 2*f.head > len(f.items) {
		if f.items, f.head = f.items[:copy(f.items, f.items[f.head:])], 0; full {
			f.items = slices.Grow(f.items, max(len(f.items)/2, max(f.Usual, minFlight)-len(f.items)))
		}
	}
	f.items = f.items[:len(f.items)+1]
	last := &f.items[len(f.items)-1]
	last.seq, last.item = seq, item
}

// Last returns the item added last, if it is in the packet numbered seq; or nil.
func (f *Flight[T]) Last(seq uint64) *T {
	if last := len(f.items) - 1; last >= f.head && f.items[last].seq == seq {
		return &f.items[last].item
	}
	return nil
}

// Oldest returns the item that has been in flight the longest, or nil.
func (f *Flight[T]) Oldest() *T {
	if f.head == len(f.items) {
		return nil
	}
	return &f.items[f.head].item
}

// All yields the items in flight, oldest first.
func (f *Flight[T]) All(yield func(*T) bool) {
	for i := f.head; i < len(f.items); i++ {
		if !yield(&f.items[i].item) {
			return
		}
	}
}

// NextLost forgets the items whose fate is known, up to and including the next
// that was lost, which it returns; or nil. A packet counts as lost once a later
// one is acknowledged without it, so one that was only overtaken is sent twice.
func (f *Flight[T]) NextLost(conn *transport.Conn) *T {
	for f.head < len(f.items) {
		oldest := &f.items[f.head]
		if oldest.seq > conn.NewestAcked() && len(f.items)-f.head <= maxFlight {
			break
		}
		f.head++
		if !conn.Acked(oldest.seq) {
			return &oldest.item
		}
	}
	return nil
}
