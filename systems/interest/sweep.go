package interest

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/internal/sparse"
)

const (
	// smallWorld is how many motionless pages are all rechecked in every frame,
	// and how many are in a frame once the eye has stopped.
	smallWorld = 16
	// idleSweep is how many are rechecked for an eye that moves without getting anywhere.
	idleSweep = 2
	// roam is how many times the narrowest hysteresis an eye may go before its surroundings are found again.
	roam = 4
)

// sweep rechecks the pages in which nothing moves, in turns: fast enough to go
// round by the time the eye has crossed a ring's hysteresis.
type sweep struct {
	rotor    sparse.Rotor
	moved    bool     // the eye, in this frame
	left     int      // pages to recheck before the view is exact for the eye's last place
	from     ecs.Vec3 // where the eye was when this round began
	progress float32  // through the round, from 0 to 1

	// around holds every page that is in reach of an eye which has not roamed far from anchor.
	around   bitset.BitSet
	anchor   ecs.Vec3
	anchored bool
}

func (p *Pass) sweep(v *View) {
	s := &v.sweep
	if s.around.InPlaceUnion(&p.hot); !s.moved && s.left <= 0 {
		return
	}
	if !s.anchored || !(v.eye.Sub(s.anchor).Len() <= roam*p.slack) {
		p.surround(s, v.eye)
	}
	p.spare.ClearAll().InPlaceUnion(&s.around)
	p.spare.InPlaceUnion(&v.pages.Pages)
	// The pages that are hot now may be cold by their turn, and take one.
	all := int(p.spare.Count())
	p.spare.InPlaceDifference(&p.hot)
	cold, share := int(p.spare.Count()), smallWorld
	if s.moved {
		s.left, s.moved = all, false
		share = s.pace(v.eye, p.slack, cold)
	}
	for range min(share, cold) {
		number := s.rotor.Next(&p.spare)
		if v.pages.Pages.Test(number) || p.space.MayReach(int(number), v.eye, p.reaches[number]) {
			p.work.Set(number)
		}
	}
	s.left -= share
}

// surround finds the pages that an eye can come to see before it has roamed.
func (p *Pass) surround(s *sweep, eye ecs.Vec3) {
	s.anchor, s.anchored = eye, true
	s.around.ClearAll().FlipRange(0, uint(len(p.pages)))
	p.space.Narrow(eye, p.reach+roam*p.slack, &s.around)
	for number := range s.around.EachSet() {
		if p.reaches[number] == 0 || !p.space.MayReach(int(number), eye, p.reaches[number]+roam*p.slack) {
			s.around.Clear(number)
		}
	}
}

// pace returns how many of the cold pages the eye's travel calls for.
func (s *sweep) pace(eye ecs.Vec3, slack float32, cold int) int {
	progress := max(eye.Sub(s.from).Len()/slack, s.progress)
	share := int(float32(cold)*min(progress-s.progress, 1) + 0.5)
	if s.progress = progress; progress >= 1 {
		s.from, s.progress = eye, 0
	}
	if cold <= smallWorld {
		return smallWorld
	}
	return max(share, idleSweep)
}
