package interest

import (
	"math"
	"math/bits"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/sight"
	"github.com/tickwire/tickwire/wire/simd"
)

const (
	// A client draws others drawDelay behind its newest frame, and itself a round
	// trip and at most leadTicks ahead of it.
	drawDelay = 100 * time.Millisecond
	leadTicks = 5
	// From this share of the innermost ring outwards, it adds the slow rings' delay.
	promptShare = 0.75
	// An entity stays in view for one to two times linger after it could last be
	// seen, since coming back costs a full record.
	linger = 250 * time.Millisecond
)

// Occlusion is a game's line of sight. The option in package systems fills it.
type Occlusion struct {
	Occluders *sight.Occluders // nil if the game has none
	Boxes     []sight.Box      // that they were made from, for the inspector's map
	Kind      ecs.ComponentID
	Eye       ecs.Vec3
	Speed     float32
	// MaxRTT caps the round trip that is allowed for, and Margin is added to it.
	MaxRTT, Margin time.Duration
	Exempt         func(*ecs.World, *ecs.Seat) bool
}

// occlusion is the part of a [Pass] that withholds enemies behind walls.
type occlusion struct {
	*Occlusion
	// A frame decides what is drawn until the next one, to an eye that is then
	// this much further on, besides the round trip: for near and for far entities.
	ahead        [2]time.Duration
	promptRadius float32
	lingerFrames uint64

	scope sight.Box // around all that can be hidden in this frame

	// For the view at hand, near and far.
	shadows [2]sight.Shadows
	cast    [2]bool
	reach   [2]float32
	exempt  bool
}

// glimpses is the slots that could be seen in this span of linger, and in the one before.
type glimpses [2]uint64

func newOcclusion(game *ecs.Game, kinds []*kind) *occlusion {
	rules, rates := ecs.Extension[Occlusion](game), game.Rates()
	if rules.Occluders == nil {
		return nil
	}
	frame := time.Second / time.Duration(rates.Replicate)
	o := &occlusion{Occlusion: rules, promptRadius: math.MaxFloat32, lingerFrames: uint64(max(linger/frame, 1))}
	base := drawDelay + leadTicks*time.Second/time.Duration(rates.Simulate) + rules.Margin
	for _, k := range kinds {
		o.promptRadius = min(o.promptRadius, promptShare*k.rings[0].Radius)
		o.ahead[0] = max(o.ahead[0], base+frame*time.Duration(len(k.turns[0])))
		for _, turns := range k.turns {
			o.ahead[1] = max(o.ahead[1], base+frame*time.Duration(len(turns)))
		}
	}
	return o
}

// survey finds the box around all that can be hidden.
func (p *Pass) survey() {
	const most = math.MaxFloat32
	low, high := [3]float32{most, most, most}, [3]float32{-most, -most, -most}
	for number := range p.fickle.EachSet() {
		for left := p.pages[number].occludable; left != 0; left &= left - 1 {
			for axis, at := range p.space.Page(int(number)).At(bits.TrailingZeros64(left)).Array() {
				if at < low[axis] {
					low[axis] = at
				}
				if at > high[axis] {
					high[axis] = at
				}
			}
		}
	}
	p.occlusion.scope = sight.Box{Min: ecs.Vec3{X: low[0], Y: low[1], Z: low[2]}, Max: ecs.Vec3{X: high[0], Y: high[1], Z: high[2]}}
}

// begin turns to a view. Its shadows are cast only if a page needs them.
func (o *occlusion) begin(w *ecs.World, v *View) {
	o.cast, o.exempt = [2]bool{}, o.Exempt != nil && o.Exempt(w, v.Seat)
	for i, ahead := range o.ahead {
		o.reach[i] = o.Speed * float32((ahead + min(v.RTT, o.MaxRTT)).Seconds())
	}
}

// occlude takes the enemies behind walls out of a page's view.
func (p *Pass) occlude(v *View, number int, s *seen) {
	o, page := p.occlusion, p.frame.Pages[number]
	if page.Frame == p.frame.Number {
		s.glimpsed = glimpses{s.glimpsed[0] &^ page.Changes.Replaced, s.glimpsed[1] &^ page.Changes.Replaced}
	}
	if (p.frame.Number+uint64(v.Seat.ID()))%o.lingerFrames == 0 {
		s.glimpsed = glimpses{0, s.glimpsed[0]}
	}
	enemies := s.inView & p.pages[number].occludable &^ (s.owned | s.teamed)
	if enemies != 0 && !o.exempt {
		s.withheld = o.hide(v, &p.space.Page(number).Points, enemies&^s.glimpsed[0])
		s.glimpsed[0] |= enemies &^ s.withheld
		s.withheld &^= s.glimpsed[1]
	}
	s.inView &^= s.withheld
}

// hide returns the slots that the viewer cannot come to see before a later frame could show them.
func (o *occlusion) hide(v *View, points *simd.Points, slots uint64) uint64 {
	const near, far = 0, 1
	hidden := o.shadowsOf(v, far, o.scope).Hide(points, slots)

	// Near entities are drawn sooner, by when the eye has had less time to move.
	radius := max(o.promptRadius-o.reach[near], 0)
	var prompt [1]uint64
	simd.Within(points, v.eye.Array(), []float32{radius * radius}, prompt[:])
	if left := slots & prompt[0] &^ hidden; left != 0 && o.reach[near] < o.reach[far] {
		corner := ecs.Vec3{X: radius, Y: radius}
		scope := sight.Box{Min: v.eye.Sub(corner), Max: v.eye.Add(corner)}
		scope.Min.Z, scope.Max.Z = o.scope.Min.Z, o.scope.Max.Z
		hidden |= o.shadowsOf(v, near, scope).Hide(points, left)
	}
	return hidden
}

func (o *occlusion) shadowsOf(v *View, distance int, scope sight.Box) *sight.Shadows {
	if !o.cast[distance] {
		o.cast[distance] = true
		o.shadows[distance].Cast(o.Occluders, v.eye.Add(o.Eye), o.reach[distance], scope)
	}
	return &o.shadows[distance]
}

// Hidden reports whether line of sight withheld a living entity, or the one that
// it follows, from a view in its last [Pass.Look]. It only reads a bit.
func (p *Pass) Hidden(v *View, e ecs.Entity) bool {
	number, slot := e.Page()
	if !p.world.Alive(e) || number >= len(p.pages) {
		return false
	}
	if rules := &p.pages[number]; rules.following&(1<<slot) != 0 {
		if s := v.pages.Find(number); s != nil && s.owned&(1<<slot) != 0 {
			return false
		}
		number, slot = rules.leaders[slot].Page()
	}
	s := v.pages.Find(number)
	return s != nil && s.withheld&(1<<slot) != 0
}
