package ecs

import "github.com/tickwire/tickwire/wire"

// recycler is a free list of things that frames share.
type recycler[T any] struct {
	create func() T
	free   []T
	// retired lists, by frame, the things that only earlier frames use.
	retired [FrameRing][]T
}

func (r *recycler[T]) get() T {
	if len(r.free) == 0 {
		return r.create()
	}
	item := r.free[len(r.free)-1]
	r.free = r.free[:len(r.free)-1]
	return item
}

func (r *recycler[T]) put(item T) { r.free = append(r.free, item) }

func (r *recycler[T]) retire(frame uint64, item T) {
	r.retired[frame%FrameRing] = append(r.retired[frame%FrameRing], item)
}

// reclaim frees what was retired one turn of the ring before this frame.
func (r *recycler[T]) reclaim(frame uint64) {
	retired := &r.retired[frame%FrameRing]
	r.free, *retired = append(r.free, *retired...), (*retired)[:0]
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
	p.pages.create = func() *Page {
		return &Page{Has: make([]uint64, len(g.components)), Layers: make([][]wire.Row, len(g.layers))}
	}
	p.rosters.create = func() *Roster { return new(Roster) }
	for i, layer := range g.layers {
		p.rows[i].create = func() []wire.Row { return make([]wire.Row, len(layer.Plan.Lanes)) }
	}
	p.blank = p.pages.create()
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
