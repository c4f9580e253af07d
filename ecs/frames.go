package ecs

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/simd"
)

// Frames is the ring of a world's recent frames, which serves delta baselines,
// checksums and rewind. Capturing one costs time only for the pages that a
// system could have written.
type Frames struct {
	// Changed is the pages in which the newest frame differs from the one before.
	Changed bitset.BitSet
	// OnNonFinite, if set, is told of a field that held a NaN or an infinity, which travels as zero.
	OnNonFinite func(field string)

	world     *World
	ring      [FrameRing]Frame
	newest    *Frame
	synced    uint64 // the store's epoch at the last capture
	seatTeams []int  // by seat: its team plus one, or zero if it is free
	pool      framePool

	touched          []bitset.BitSet // by component
	regrouped, dirty bitset.BitSet
	values           []byte
}

// NewFrames returns an empty ring for a world.
func NewFrames(w *World) *Frames {
	f := &Frames{world: w, touched: make([]bitset.BitSet, len(w.game.components)), pool: newFramePool(w.game)}
	f.newest = &f.ring[0]
	const usualPages = 16
	pages := carve[*Page](FrameRing, usualPages)
	for i := range f.ring {
		f.ring[i].Pages = pages(i)[:0]
	}
	largest := 0
	for _, layer := range w.game.layers {
		largest = max(largest, layer.Plan.Size)
	}
	f.values = make([]byte, wire.PageSize*largest)
	return f
}

// World returns the world that the frames are of.
func (f *Frames) World() *World { return f.world }

// Newest returns the last frame captured.
func (f *Frames) Newest() *Frame { return f.newest }

// At returns one of the last [FrameRing] frames.
func (f *Frames) At(number uint64) *Frame { return &f.ring[number%FrameRing] }

// Capture quantizes the world into a frame. Numbers must rise by one after the first.
func (f *Frames) Capture(number uint64) {
	previous, frame := f.newest, f.At(number)
	f.pool.reclaim(number)
	frame.Number, frame.Pages = number, append(frame.Pages[:0], previous.Pages...)
	frame.Pages = append(frame.Pages, make([]*Page, f.world.store.Pages()-len(frame.Pages))...)
	f.newest = frame

	f.findDirty()
	f.Changed.ClearAll()
	for page := range f.dirty.EachSet() {
		f.capturePage(page)
	}
}

func (f *Frames) findDirty() {
	store := &f.world.store
	f.regrouped.ClearAll()
	store.Reshaped(f.synced, &f.regrouped)
	store.Touched(ownerID, f.synced, &f.regrouped)
	store.Touched(teamID, f.synced, &f.regrouped)
	if f.seatsChanged() {
		for number, page := range f.newest.Pages {
			if page != nil && page.Has[ownerID] != 0 {
				f.regrouped.Set(uint(number))
			}
		}
	}
	f.dirty.ClearAll().InPlaceUnion(&f.regrouped)
	for id, c := range f.world.game.components {
		if c.Policy != ServerOnly {
			store.Touched(c.ID, f.synced, f.touched[id].ClearAll())
			f.dirty.InPlaceUnion(&f.touched[id])
		}
	}
	f.synced = store.Epoch()
}

func (f *Frames) seatsChanged() (changed bool) {
	f.seatTeams = append(f.seatTeams, make([]int, len(f.world.seats)-len(f.seatTeams))...)
	for id, s := range f.world.seats {
		team := 0
		if s != nil {
			team = int(s.Team) + 1
		}
		changed = changed || team != f.seatTeams[id]
		f.seatTeams[id] = team
	}
	return changed
}

func (f *Frames) capturePage(number uint) {
	old := f.newest.Pages[number]
	if old == nil {
		old = f.pool.blank
	}
	page := f.pool.clone(old, f.newest.Number)
	regrouped := f.regrouped.Test(number)
	if regrouped {
		f.regroup(int(number), page, old)
	}
	for i := range f.world.game.layers {
		if regrouped || f.touched[f.world.game.layers[i].Component].Test(number) {
			f.captureLayer(i, int(number), page, old)
		}
	}
	if page.Changes == (Changes{}) {
		f.pool.pages.put(page)
		return
	}
	f.pool.retire(old, page)
	f.newest.Pages[number] = page
	f.Changed.Set(number)
}

// regroup finds who is in the page, whose they are, and which components they have.
func (f *Frames) regroup(number int, page, old *Page) {
	page.Alive = f.world.store.Census(number, page.Has)
	var roster Roster
	f.world.store.Generations(number, &roster.Generations)
	for left := page.Has[ownerID] | page.Has[teamID]; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		e := f.world.store.At(number*wire.PageSize + slot)
		team, hasTeam := Read[Team](f.world, e)
		if s := f.world.SeatOf(e); s != nil {
			roster.Owners[slot] = int32(s.id)
			if !hasTeam {
				team = s.Team
			}
		}
		roster.Teams[slot] = int32(team)
	}
	if roster != *old.Roster {
		page.Roster = f.pool.rosters.get()
		*page.Roster = roster
	}
	reborn := simd.Differ([]wire.Row{page.Generations}, []wire.Row{old.Generations})
	page.Changes.Replaced = page.Alive ^ old.Alive | reborn&page.Alive
	page.Changes.Regrouped = page.Roster != old.Roster || page.Alive != old.Alive || !slices.Equal(page.Has, old.Has)

	page.Shown, page.TeamOnly, page.Ahead = [Audiences]uint64{}, 0, 0
	for i := range f.world.game.layers {
		layer := &f.world.game.layers[i]
		has := page.Has[layer.Component]
		layer.mark(&page.Shown, has)
		layer.mark(&page.Changes.Shape, has^old.Has[layer.Component])
		if f.world.game.components[layer.Component].Ahead() {
			page.Ahead |= has
		}
		if layer.For[ToTeam] && !layer.For[ToPublic] {
			page.TeamOnly |= has
		}
	}
}

func (f *Frames) captureLayer(index, number int, page, old *Page) {
	layer := &f.world.game.layers[index]
	has := page.Has[layer.Component]
	if has == 0 || len(layer.Plan.Lanes) == 0 {
		page.Layers[index] = nil
		return
	}
	f.world.store.Gather(layer.Component, number, f.values)
	rows := f.pool.rows[index].get()
	if field := layer.Plan.QuantizePage(rows, f.values, has); field != nil && f.OnNonFinite != nil {
		f.OnNonFinite(layer.Plan.Describe(field.Path))
	}
	differ := has
	if old.Layers[index] != nil {
		differ &= simd.Differ(rows, old.Layers[index]) | ^old.Has[layer.Component]
	}
	if differ == 0 {
		f.pool.rows[index].put(rows)
		return
	}
	page.Layers[index] = rows
	layer.mark(&page.Changes.Values, differ)
	if layer.Moves {
		layer.mark(&page.Changes.Motion, differ)
	}
}

// mark adds slots to the set of each audience that gets the layer.
func (l *Layer) mark(sets *[Audiences]uint64, slots uint64) {
	for audience, gets := range l.For {
		if gets {
			sets[audience] |= slots
		}
	}
}
