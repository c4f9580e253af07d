package store

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/wire"
)

const (
	// A table that has spawned fewer living entities than this ignores regions.
	regionsFrom = 1024
	// entitiesPerRegion bounds the number of regions, and so of part-filled pages.
	entitiesPerRegion = 32
)

// page deals out 64 consecutive indexes. Page 0 is never dealt from: see [wire.Entity.Local].
type page struct {
	home     *district
	taken    uint64
	reshaped uint64 // the epoch of the last spawn, removal or change of table
}

// district is the pages that serve the spawns of one table in one region. They
// make like entities neighbours in every per-page pass, and keep the pages that
// one player sees few.
type district struct {
	table  *Table
	region uint32 // zero for anywhere
	open   []int  // the pages that have a free index
}

// Crowded reports whether [Store.Reserve] heeds the region of a spawn into t.
func (t *Table) Crowded() bool { return t.dealt >= regionsFrom }

func (t *Table) district(region uint32) *district {
	if region == 0 {
		return &t.anywhere
	}
	if t.regions == nil {
		t.regions = map[uint32]*district{}
	}
	if t.regions[region] == nil {
		t.regions[region] = &district{table: t, region: region}
	}
	return t.regions[region]
}

// Reserve picks the id of an entity that [Store.Insert] will put in t. region
// is a hash of where it starts, or zero. It panics when the world is full.
func (s *Store) Reserve(t *Table, region uint32) wire.Entity {
	d := &t.anywhere
	if region != 0 && (t.regions[region] != nil || len(t.regions) < t.dealt/entitiesPerRegion) {
		d = t.district(region)
	}
	if len(d.open) == 0 {
		d = s.openPage(d)
	}
	number := d.open[len(d.open)-1]
	p := &s.pages[number]
	free := bits.TrailingZeros64(^p.taken)
	if p.taken |= 1 << free; ^p.taken == 0 {
		d.open = d.open[:len(d.open)-1]
	}
	d.table.dealt++
	index := number*wire.PageSize + free
	s.slots[index].generation = max(s.slots[index].generation+1, 1)
	return wire.NewEntity(uint32(index), s.slots[index].generation)
}

// openPage gives d another page. When none is left, it returns a district that has room.
func (s *Store) openPage(d *district) *district {
	number, found := s.spare.NextSet(0)
	if !found {
		number = uint(max(len(s.pages), 1))
	}
	if number < wire.MaxPages {
		s.growTo(int(number) + 1)
		s.spare.Clear(number)
		s.pages[number].home, d.open = d, append(d.open, int(number))
		return d
	}
	for _, p := range s.pages {
		if p.home != nil && ^p.taken != 0 {
			return p.home
		}
	}
	panic(fmt.Sprintf("ecs: a world holds at most %d entities", wire.MaxEntities-wire.PageSize))
}

// Claim reserves an id that another store chose, ending the index's present holder.
func (s *Store) Claim(e wire.Entity) {
	number, slot := e.Page()
	s.growTo(number + 1)
	s.Remove(s.At(int(e.Index())))
	s.spare.Clear(uint(number))
	p := &s.pages[number]
	p.taken |= 1 << slot
	s.slots[e.Index()].generation = e.Generation()
	if p.home == nil {
		return
	}
	if p.home.table.dealt++; ^p.taken == 0 {
		p.home.close(number)
	}
}

func (s *Store) release(e wire.Entity) {
	number, slot := e.Page()
	p := &s.pages[number]
	wasFull := ^p.taken == 0
	p.taken &^= 1 << slot
	p.reshaped = s.epoch
	if p.home == nil {
		return
	}
	p.home.table.dealt--
	if wasFull {
		p.home.open = append(p.home.open, number)
	}
	if p.taken == 0 && len(p.home.open) > 1 {
		p.home.close(number)
		p.home = nil
		s.spare.Set(uint(number))
	}
}

func (d *district) close(number int) {
	for i, open := range slices.Backward(d.open) {
		if open == number {
			d.open = slices.Delete(d.open, i, i+1)
			return
		}
	}
}
