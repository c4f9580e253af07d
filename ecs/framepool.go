package ecs

import (
	"slices"

	"github.com/tickwire/tickwire/wire"
)

// minBatch covers a few pages that change in every frame.
const minBatch = 4 * FrameRing

// recycler is a free list of things that frames share. It grows by large
// steps, so that it soon stops.
type recycler[T any] struct {
	create  func(batch []T)
	created int
	free    []T
	// retired lists the things that only frames before theirs use, oldest first.
	retired []T
	counts  [FrameRing]int // of retired, by frame
}

func (r *recycler[T]) get() T {
	if len(r.free) == 0 {
		batch := max(r.created/2, minBatch)
		r.created += batch
		r.free, r.retired = make([]T, batch, r.created), slices.Grow(r.retired, r.created)
		r.create(r.free)
	}
	item := r.free[len(r.free)-1]
	r.free = r.free[:len(r.free)-1]
	return item
}

func (r *recycler[T]) put(item T) { r.free = append(r.free, item) }

func (r *recycler[T]) retire(frame uint64, item T) {
	r.retired = append(r.retired, item)
	r.counts[frame%FrameRing]++
}

// reclaim frees what was retired one turn of the ring before this frame.
func (r *recycler[T]) reclaim(frame uint64) {
	count := &r.counts[frame%FrameRing]
	r.free = append(r.free, r.retired[:*count]...)
	r.retired, *count = slices.Delete(r.retired, 0, *count), 0
}

// carve splits one allocation into n slices of a size.
func carve[T any](n, size int) func(i int) []T {
	slab := make([]T, n*size)
	return func(i int) []T { return slab[i*size:][:size:size] }
}

// framePool recycles the parts of frames, so that a steady capture allocates nothing.
type framePool struct {
	blank   *Page
	pages   recycler[*Page]
	rosters recycler[*Roster]
	rows    []recycler[[]wire.Row] // by layer
}

func newFramePool(g *Game) framePool {
	p := framePool{rows: make([]recycler[[]wire.Row], len(g.layers))}
	p.pages.create = func(batch []*Page) {
		pages := make([]Page, len(batch))
		has, layers := carve[uint64](len(batch), len(g.components)), carve[[]wire.Row](len(batch), len(g.layers))
		for i := range batch {
			pages[i].Has, pages[i].Layers, batch[i] = has(i), layers(i), &pages[i]
		}
	}
	p.rosters.create = func(batch []*Roster) {
		rosters := make([]Roster, len(batch))
		for i := range batch {
			batch[i] = &rosters[i]
		}
	}
	for index, layer := range g.layers {
		p.rows[index].create = func(batch [][]wire.Row) {
			rows := carve[wire.Row](len(batch), len(layer.Plan.Lanes))
			for i := range batch {
				batch[i] = rows(i)
			}
		}
	}
	p.blank = p.pages.get()
	p.blank.Roster = new(Roster)
	return p
}

// clone returns the next version of a page, as yet unchanged.
func (p *framePool) clone(old *Page, frame uint64) *Page {
	page := p.pages.get()
	has, layers := page.Has, page.Layers
	copy(has, old.Has)
	copy(layers, old.Layers)
	*page = *old
	page.Has, page.Layers = has, layers
	page.Frame, page.Changes = frame, Changes{}
	return page
}

// retire schedules the reuse of what an old page does not share with its successor.
func (p *framePool) retire(old, next *Page) {
	if old == p.blank {
		return
	}
	p.pages.retire(next.Frame, old)
	if old.Roster != next.Roster && old.Roster != p.blank.Roster {
		p.rosters.retire(next.Frame, old.Roster)
	}
	for i, rows := range old.Layers {
		if rows != nil && (next.Layers[i] == nil || &rows[0] != &next.Layers[i][0]) {
			p.rows[i].retire(next.Frame, rows)
		}
	}
}

func (p *framePool) reclaim(frame uint64) {
	p.pages.reclaim(frame)
	p.rosters.reclaim(frame)
	for i := range p.rows {
		p.rows[i].reclaim(frame)
	}
}
