package interest

import (
	"math/bits"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/internal/sparse"
	"github.com/tickwire/tickwire/wire/simd"
)

// View is what one seat sees. The zero View, given a Seat, has seen nothing yet.
type View struct {
	Seat *ecs.Seat
	// RTT is the seat's round trip, and Divisor how many times slower its outer
	// rings are. Line of sight looks ahead by both.
	RTT     time.Duration
	Divisor int

	begun  bool
	aimed  uint64 // one more than the frame
	anew   bool   // nothing that it remembers can be relied on
	team   ecs.Team
	eye    ecs.Vec3
	hasEye bool
	pages  sparse.Table[seen]

	sweep     sweep
	outskirts outskirts
	pace      pace
	outlook   outlook
}

// seen is a view's memory of one page.
type seen struct {
	within        [maxRings]uint64 // each ring includes those inside it
	owned, teamed uint64
	inView, due   uint64

	withheld uint64 // in range, but behind walls
	glimpsed glimpses
}

// Sight is what a viewer sees of one page in this frame, as sets of slots.
type Sight struct {
	Page int
	// Visible is what the viewer may know of; Due, the part whose turn it is; Near, the innermost ring.
	Visible, Due, Near uint64
	// Owned and Teamed are the slots to which the viewer is owner or team, and not public.
	Owned, Teamed uint64
}

// Aim takes from the world all that a view needs of it, so that [Pass.Look] may wait for a later tick.
func (p *Pass) Aim(v *View) {
	v.anew = v.anew || !v.begun || v.team != v.Seat.Team
	v.aimed, v.team = p.frame.Number+1, v.Seat.Team
	if p.space != nil {
		p.moveEye(v)
	}
	if p.occlusion != nil {
		v.outlook = p.occlusion.ask(p.world, v.Seat)
	}
}

// Look returns, in order, the pages in which anything may have changed for a
// viewer, those that are owed, and those that are waiting unless they doze. The
// result is valid until the next call. It must be called for every frame.
func (p *Pass) Look(v *View, waiting, owed *bitset.BitSet) []Sight {
	if v.aimed != p.frame.Number+1 {
		p.Aim(v)
	}
	anew := v.anew
	v.begun, v.anew = true, false
	v.pages.Span(len(p.pages), &v.sweep.around, &v.outskirts.alert)
	v.pages.PrefetchIndex()
	p.choosePages(v, anew)
	p.work.InPlaceUnion(waiting)
	if !anew && v.hasEye && p.dozing.Any() {
		p.passOver(v)
	}
	p.work.InPlaceUnion(owed)
	if p.occlusion != nil {
		p.occlusion.begin(p.frame.Number, v)
	}

	for number := range p.work.EachSet() {
		v.pages.Prefetch(int(number))
	}
	p.sights = p.sights[:0]
	for i, word := range p.work.Words() {
		for ; word != 0; word &= word - 1 {
			number := uint(64*i + bits.TrailingZeros64(word))
			p.lookAt(v, int(number), anew, anew || p.hot.Test(number) || waiting.Test(number) || owed.Test(number))
		}
	}
	if len(p.rules.Leaders) > 0 {
		for i := range p.sights {
			p.follow(v, &p.sights[i])
		}
	}
	return p.sights
}

func (p *Pass) choosePages(v *View, anew bool) {
	p.work.ClearAll()
	if anew {
		p.work.FlipRange(0, uint(len(p.frame.Pages)))
		v.sweep = sweep{from: v.eye, around: v.sweep.around}
		return
	}
	p.work.InPlaceUnion(&p.hot)
	if p.space == nil {
		return
	}
	if len(p.pages) > smallWorld {
		p.dropDistant(v)
	}
	p.sweep(v)
}

// dropDistant takes out of the work the hot pages that are neither in a view nor near it.
func (p *Pass) dropDistant(v *View) {
	p.spare.ClearAll().InPlaceUnion(&p.local)
	if p.spare.InPlaceDifference(&v.pages.Pages); p.spare.None() {
		return
	}
	if p.work.InPlaceDifference(&p.spare); v.hasEye {
		p.space.Narrow(v.eye, p.reach, &p.spare)
		p.work.InPlaceUnion(&p.spare)
	}
}

// moveEye puts the eye at the seat's viewpoint. Without a viewpoint the eye stays,
// so that a dead player still sees where it fell.
func (p *Pass) moveEye(v *View) {
	eye, ok := p.space.Position(v.Seat.Viewpoint())
	if length := eye.Len(); !ok || length != length || v.hasEye && eye == v.eye {
		return
	}
	if !v.hasEye {
		v.sweep.progress = -1 // nothing has been seen from anywhere
	}
	v.eye, v.hasEye, v.sweep.moved = eye, true, true
}

// lookAt adds a page's sight if it is needed, or if the view of it has changed.
func (p *Pass) lookAt(v *View, number int, anew, needed bool) {
	page, rules := p.frame.Pages[number], &p.pages[number]
	if page == nil {
		return
	}
	kept := v.pages.Find(number)
	s := kept
	if kept == nil {
		s = &seen{}
	}
	if anew || p.regrouped.Test(uint(number)) {
		s.regroup(v, page, rules.unplaced)
	}

	was := s.inView
	// A follower with neither a leader nor a place of its own is its owner's alone.
	s.inView, s.due = s.owned|rules.unplaced&^(rules.mayFollow&p.placing), s.owned|rules.unplaced
	for _, group := range rules.placed {
		p.place(v, number, group, s)
	}
	if len(rules.placed) == 1 && number < len(v.outskirts.within) {
		v.outskirts.note(number, s, len(rules.placed[0].kind.rings))
	}
	s.inView |= rules.always | rules.toTeam&s.teamed
	s.inView = p.filter(v, number, s.inView&^rules.following, s.owned)
	if s.withheld = 0; rules.occludable != 0 {
		p.occlude(v, number, s)
	}
	if rules.revealable != 0 {
		p.reveal(v, number, s)
	}

	if !needed && s.inView == was {
		return
	}
	switch {
	case s.inView|s.withheld|s.teamed|rules.following == 0:
		v.pages.Delete(number)
	case kept == nil:
		*v.pages.Ensure(number) = *s
	}
	p.sights = append(p.sights, Sight{})
	s.sight(&p.sights[len(p.sights)-1], number, page, rules.unplaced)
}

func (s *seen) regroup(v *View, page *ecs.Page, unplaced uint64) {
	s.owned, s.teamed = simd.Equal(&page.Owners, int32(v.Seat.ID())), 0
	if v.team != 0 {
		s.teamed = simd.Equal(&page.Teams, int32(v.team))
	}
	for ring := range s.within {
		s.within[ring] &= page.Alive &^ (page.Changes.Replaced | unplaced)
	}
}

// place sorts one kind's slots into its rings.
func (p *Pass) place(v *View, number int, group placed, s *seen) {
	var hits [2 * maxRings]uint64
	k := group.kind
	if v.hasEye {
		simd.Within(&p.space.Page(number).Points, v.eye.Array(), k.limits, hits[:len(k.limits)])
	}
	outside := group.slots
	for ring := range k.rings {
		inside := (hits[2*ring] | hits[2*ring+1]&s.within[ring]) & group.slots
		s.within[ring] = s.within[ring]&^group.slots | inside
		s.inView |= inside
		if ring == len(k.rings)-1 {
			inside = group.slots // whatever else is in view takes the slowest turn
		}
		s.due |= inside & outside & p.due(k, ring, number)
		outside &^= inside
	}
}

// filter returns the slots that the viewer owns or the game's filters show it.
func (p *Pass) filter(v *View, number int, slots, owned uint64) uint64 {
	if slots &^= p.pages[number].private; slots&p.pages[number].filtered == 0 {
		return slots | owned
	}
	for _, filter := range p.rules.Filters {
		for left := slots & p.frame.Pages[number].Has[filter.Component] &^ owned; left != 0; left &= left - 1 {
			if slot := bits.TrailingZeros64(left); !filter.Shows(p.world, v.Seat, p.entity(number, slot)) {
				slots &^= 1 << slot
			}
		}
	}
	return slots | owned
}

// follow gives a page's followers the visibility of their leaders.
func (p *Pass) follow(v *View, sight *Sight) {
	rules := &p.pages[sight.Page]
	if rules.following == 0 {
		return
	}
	s := *v.pages.Find(sight.Page)
	var inView uint64
	s.due &^= rules.following &^ s.owned
	for left := rules.following; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		leaderPage, leaderSlot := rules.leaders[slot].Page()
		if leader := v.pages.Find(leaderPage); leader != nil {
			if leader.inView>>leaderSlot&1 != 0 && p.chainShown(v, p.entity(sight.Page, slot), rules.leaders[slot]) {
				inView |= 1 << slot
			}
			s.due |= leader.due >> leaderSlot & 1 << slot
			s.within[0] = s.within[0]&^(1<<slot) | leader.within[0]>>leaderSlot&1<<slot
		}
	}
	s.inView |= p.filter(v, sight.Page, inView, s.owned)
	s.sight(sight, sight.Page, p.frame.Pages[sight.Page], rules.unplaced&^rules.following)
}

// chainShown reports whether the game's filters show every entity between a follower and the end of its chain.
func (p *Pass) chainShown(v *View, follower, root ecs.Entity) bool {
	if len(p.rules.Filters)+len(p.rules.Private) == 0 {
		return true
	}
	for e := p.leader(follower); e != root; e = p.leader(e) {
		if number, slot := e.Page(); p.world.SeatOf(e) != v.Seat && p.filter(v, number, 1<<slot, 0) == 0 {
			return false
		}
	}
	return true
}

func (s *seen) sight(into *Sight, number int, page *ecs.Page, unplaced uint64) {
	// A teammate that has nothing for the team alone can share the public's record.
	teamed := s.teamed & page.TeamOnly &^ s.owned
	visible := s.inView & (page.Shown[ecs.ToPublic] | teamed | s.owned&page.Shown[ecs.ToOwner])
	into.Page, into.Visible, into.Due, into.Near = number, visible, s.due&visible, s.within[0]|s.owned|unplaced
	into.Owned, into.Teamed = s.owned, teamed
}
