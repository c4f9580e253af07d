package interest

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire/simd"
)

// In a large world the entities of a page drift apart, until each viewer sees one
// or two of nearly every page. Such a scattered page takes its turns as a whole.
// Between the outermost ring's turns it dozes: one kernel call tells a viewer that
// nothing in it has entered, left or come near, and the page is passed over.
const (
	// A page is scattered once it is this many times wider than its reach, and until it is half that.
	scatteredWidth = 4
	// MaxDoze bounds the frames from one that nobody passes over a changed page to the next.
	MaxDoze = 8
)

// outskirts is what a view needs to pass over pages, kept apart so that doing so reads little memory.
type outskirts struct {
	within []uint64      // by page: the slots in its outermost ring
	alert  bitset.BitSet // pages with a slot in any other, or owned
}

// dozer is what the test of a dozing page reads.
type dozer struct {
	points *simd.Points
	watch  []float32
}

// chooseDozers finds the hot pages that doze in this frame. They stay hot until they wake.
func (p *Pass) chooseDozers() {
	p.hot.InPlaceUnion(&p.dozing)
	p.dozing.ClearAll()
	if len(p.pages) <= smallWorld {
		return
	}
	p.dozers = append(p.dozers, make([]dozer, len(p.pages)-len(p.dozers))...)
	for number := range p.hot.EachSet() {
		s, width := &p.pages[number], p.space.Width(int(number))/p.reaches[number]
		if scattered := len(s.placed) == 1 && (width > scatteredWidth || s.scattered && width > scatteredWidth/2); scattered != s.scattered {
			s.scattered, s.rephased = scattered, p.frame.Number
		}
		if !s.scattered || s.unplaced != 0 || p.regrouped.Test(number) || p.fickle.Test(number) {
			continue
		}
		k := s.placed[0].kind
		overslept := len(k.turns[len(k.turns)-1]) > MaxDoze && (uint64(number)+p.frame.Number)%MaxDoze == 0
		if p.due(k, len(k.turns)-1, int(number)) == 0 && !overslept {
			p.dozing.Set(number)
			p.dozers[number] = dozer{&p.space.Page(int(number)).Points, k.watch}
		}
	}
}

// due returns the slots of a page whose turn it is in one ring.
func (p *Pass) due(k *kind, ring, number int) uint64 {
	turns, s := k.turns[ring], &p.pages[number]
	switch {
	// An extra turn for all keeps a change of phase from lengthening any wait.
	case len(turns) == 1, s.rephased == p.frame.Number:
		return ^uint64(0)
	case !s.scattered:
		return turns[(uint64(number*groupsPerPage)+p.frame.Number)%uint64(len(turns))]
	case (uint64(number)+p.frame.Number)%uint64(len(turns)) == 0:
		return ^uint64(0)
	}
	return 0
}

// passOver takes out of the work the dozing pages in which nothing has changed for a view.
func (p *Pass) passOver(v *View) {
	o := &v.outskirts
	if len(o.within) < len(p.pages) {
		known := len(o.within)
		o.within = slices.Grow(o.within, len(p.pages)-known)[:len(p.pages)]
		for number, ok := v.pages.Pages.NextSet(uint(known)); ok; number, ok = v.pages.Pages.NextSet(number + 1) {
			o.alert.Set(number)
		}
	}
	p.spare.ClearAll().InPlaceUnion(&p.dozing)
	p.spare.InPlaceIntersection(&p.work)
	p.spare.InPlaceDifference(&o.alert)
	eye, work := v.eye.Array(), p.work.Words()
	for i, left := range p.spare.Words() {
		for ; left != 0; left &= left - 1 {
			number := 64*i + bits.TrailingZeros64(left)
			var hits [3]uint64
			was, page := o.within[number], &p.dozers[number]
			if simd.Within(page.points, eye, page.watch, hits[:]); (hits[0]|hits[1]&was)^was|hits[2] == 0 {
				work[i] &^= left & -left
			}
		}
	}
}

// note takes in what a view has just seen of a page that has one kind of entity.
func (o *outskirts) note(number int, s *seen, rings int) {
	alert := s.owned
	if rings > 1 {
		alert |= s.within[rings-2]
	}
	o.within[number] = s.within[rings-1]
	o.alert.SetTo(uint(number), alert != 0)
}
