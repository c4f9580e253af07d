package interest

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/internal/sparse"
)

const (
	// smallWorld is how many motionless pages are all rechecked in every frame,
	// and how many are in a frame once the eye has stopped.
	smallWorld = 16
	// idleSweep is how many are rechecked for an eye that moves without getting anywhere.
	idleSweep = 2
)

// sweep rechecks the pages in which nothing moves, in turns: fast enough to go
// round by the time the eye has crossed a ring's hysteresis.
type sweep struct {
	rotor    sparse.Rotor
	moved    bool     // the eye, in this frame
	left     int      // pages to recheck before the view is exact for the eye's last place
	from     ecs.Vec3 // where the eye was when this round began
	progress float32  // through the round, from 0 to 1
}

func (p *Pass) sweep(v *View) {
	s := &v.sweep
	// The pages that are hot now may be cold by their turn, and take one.
	all := int(p.nearby.Count())
	p.nearby.InPlaceDifference(&p.work)
	cold, share := int(p.nearby.Count()), smallWorld
	if s.moved {
		s.left, s.moved = all, false
		share = s.pace(v.eye, p.slack, cold)
	}
	for range min(share, cold) {
		number := s.rotor.Next(&p.nearby)
		if v.pages.Pages.Test(number) || p.space.MayReach(int(number), v.eye, p.reaches[number]) {
			p.work.Set(number)
		}
	}
	s.left -= share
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
