package ecs

import (
	"math"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
)

const (
	gridLevels  = 24 // cells from 1 to 2^23 wide
	gridBuckets = 1 << 12
	// Testing this many pages outright is faster than keeping a grid.
	gridlessPages = 16
	// A float32 distance test accepts points a hair outside its sphere.
	roundingMargin = 1.0001
)

// grid is a spatial hash of unbounded extent. A bucket lists pages, not
// entities, because a vector kernel tests a whole page about as fast as a
// scalar loop tests two entities.
type grid struct {
	perCell float64
	words   int      // per bucket
	buckets []uint64 // each a set of pages
	filed   []filing // by page
	stale   bitset.BitSet
}

// filing records which buckets list a page.
type filing struct {
	count   int
	buckets [wire.PageSize]uint16
}

// vicinity is the set of pages that may hold an entity within some sphere.
type vicinity struct {
	grid    *grid // nil for all pages
	buckets [8]uint16
	pages   int
}

// vicinity uses cells at least as wide as the sphere, so that it touches at most eight.
func (s *Space) vicinity(center Vec3, radius float32) vicinity {
	v := vicinity{pages: len(s.pages)}
	reach := float64(radius) * roundingMargin
	_, level := math.Frexp(2 * reach)
	if v.pages <= gridlessPages || !(reach < 1<<(gridLevels-2)) {
		return v
	}
	level = max(level, 0)
	if s.grids[level] == nil {
		s.grids[level] = &grid{perCell: math.Ldexp(1, -level)}
	}
	v.grid = s.grids[level]
	v.grid.refresh(s.pages)
	var cells [3][2]uint64 // the first and last on each axis; a plane lies in cell 0 of the third
	for axis := range s.axes {
		at := float64(center.Array()[axis])
		cells[axis] = [2]uint64{v.grid.cell(at - reach), v.grid.cell(at + reach)}
	}
	for i := range v.buckets {
		v.buckets[i] = bucketOf(cells[0][i&1], cells[1][i>>1&1], cells[2][i>>2])
	}
	return v
}

func (v *vicinity) words() int { return (v.pages + 63) / 64 }

// word returns 64 pages of the set.
func (v *vicinity) word(i int) (pages uint64) {
	if v.grid == nil {
		return 1<<min(v.pages-64*i, 64) - 1
	}
	for _, bucket := range v.buckets {
		pages |= v.grid.buckets[int(bucket)*v.grid.words+i]
	}
	return pages
}

// Narrow takes out of a set some of the pages that hold no entity within radius of center.
func (s *Space) Narrow(center Vec3, radius float32, pages *bitset.BitSet) {
	v, words := s.vicinity(center, radius), pages.Words()
	for i, word := range words[:min(len(words), v.words())] {
		if word != 0 {
			words[i] &= v.word(i)
		}
	}
}

func (g *grid) cell(at float64) uint64 { return uint64(int64(math.Floor(at * g.perCell))) }

func bucketOf(x, y, z uint64) uint16 {
	return uint16((x*0x9E3779B97F4A7C15 + y*0xC2B2AE3D27D4EB4F + z*0x165667B19E3779F9) >> 52 % gridBuckets)
}

func (g *grid) refresh(pages []*SpacePage) {
	if len(pages) > len(g.filed) {
		g.words = len(pages)/64 + len(pages)/256 + 1 // with room to grow
		g.buckets, g.filed = make([]uint64, gridBuckets*g.words), make([]filing, 64*g.words)
		g.stale.ClearAll().FlipRange(0, uint(len(pages)))
	}
	for number := range g.stale.EachSet() {
		if pages[number] != nil {
			g.file(int(number), pages[number])
		}
	}
	g.stale.ClearAll()
}

func (g *grid) file(number int, page *SpacePage) {
	f, word, bit := &g.filed[number], number/64, uint64(1)<<(number%64)
	for _, bucket := range f.buckets[:f.count] {
		g.buckets[int(bucket)*g.words+word] &^= bit
	}
	f.count = 0
	for left := page.Present; left != 0; left &= left - 1 {
		at := page.At(bits.TrailingZeros64(left))
		bucket := bucketOf(g.cell(float64(at.X)), g.cell(float64(at.Y)), g.cell(float64(at.Z)))
		g.buckets[int(bucket)*g.words+word] |= bit
		f.buckets[f.count] = bucket
		f.count++
	}
}
