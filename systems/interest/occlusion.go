package interest

import (
	"math"
	"math/bits"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/sight"
	"github.com/tickwire/tickwire/wire/simd"
)

// An entity stays in view for one to two times linger after it could last be
// seen, since coming back costs a full record.
const linger = 150 * time.Millisecond

// Above this divisor, a link's budget is so small that records queue for it.
const roomyDivisor = 2

// Occlusion is a game's line of sight. The option in package systems fills it.
type Occlusion struct {
	Occluders *sight.Occluders // nil if the game has none
	Boxes     []sight.Box      // that they were made from, for the inspector's map
	Kind      ecs.ComponentID
	Eye       ecs.Vec3
	Speed     float32
	// A client draws itself a round trip and at most Lead ahead of its newest
	// frame. The round trip counts up to MaxRTT.
	Lead, MaxRTT time.Duration
	// Delay says how many frames behind that one it draws others at most, given its
	// link's divisor, and for how many it may keep to that after the link has improved.
	Delay    func(divisor int) (frames float64, lasts uint64)
	Exempt   func(*ecs.World, *ecs.Seat) bool
	Teleport func(*ecs.World, *ecs.Seat) (to ecs.Vec3, tick uint64)
}

// pace is the delay of the slowest divisor that a client may still be drawing by.
type pace struct {
	divisor      int
	delay        float64
	lasts, until uint64
	// gap is the frames between a far enemy's records if they queue, else zero. Its first
	// may wait that long, and its last, which is drawn until its removal, be that old.
	gap uint64
}

func (p *pace) follow(rules *Occlusion, frame uint64, divisor int) {
	if divisor > p.divisor || frame >= p.until {
		p.divisor = divisor
		p.delay, p.lasts = rules.Delay(divisor)
		if p.gap = 0; divisor > roomyDivisor {
			p.gap = uint64(p.delay)
		}
	}
	if divisor == p.divisor {
		p.until = frame + p.lasts
	}
}

// occlusion is the part of a [Pass] that withholds enemies behind walls.
type occlusion struct {
	*Occlusion
	tick, frame  float32 // in seconds
	lingerFrames uint64

	scope sight.Box // around all that can be hidden in this frame

	// For the view at hand: where its eye is, and where it is about to teleport to.
	here, next        lookout
	teleports, exempt bool
}

// lookout is an eye, and how far it can get while this frame is being drawn.
type lookout struct {
	at      ecs.Vec3
	reach   float32
	cast    bool
	shadows sight.Shadows
}

// glimpses is the slots that could be seen in this span of linger, and in the one before.
type glimpses [2]uint64

func newOcclusion(game *ecs.Game) *occlusion {
	rules, rates := ecs.Extension[Occlusion](game), game.Rates()
	if rules.Occluders == nil {
		return nil
	}
	return &occlusion{
		Occlusion: rules, tick: 1 / float32(rates.Simulate), frame: 1 / float32(rates.Replicate),
		lingerFrames: uint64(max(linger*time.Duration(rates.Replicate)/time.Second, 1)),
	}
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

// outlook is what the game says of a seat at a frame's tick.
type outlook struct {
	exempt bool
	to     ecs.Vec3
	wait   float32 // seconds until it teleports there; zero if it will not
}

func (o *occlusion) ask(w *ecs.World, seat *ecs.Seat) (told outlook) {
	told.exempt = o.Exempt != nil && o.Exempt(w, seat)
	if o.Teleport != nil {
		if to, tick := o.Teleport(w, seat); tick > w.Tick() {
			told.to, told.wait = to, float32(tick-w.Tick())*o.tick
		}
	}
	return told
}

// begin turns to a view. Its shadows are cast only if a page needs them.
func (o *occlusion) begin(frame uint64, v *View) {
	v.pace.follow(o.Occlusion, frame, v.Divisor)
	// A frame decides what is drawn until the next one.
	ahead := float32(v.pace.delay+float64(v.pace.gap+1))*o.frame + float32(o.Lead.Seconds())
	o.here.stand(v.eye.Add(o.Eye), o.Speed*(ahead+float32(min(v.RTT, o.MaxRTT).Seconds())))

	told := &v.outlook
	o.exempt, o.teleports = told.exempt, told.wait > 0 && told.wait <= ahead
	o.next.stand(told.to.Add(o.Eye), o.here.reach-o.Speed*told.wait)
}

// occlude takes the enemies behind walls out of a page's view.
func (p *Pass) occlude(v *View, number int, s *seen) {
	o, page := p.occlusion, p.frame.Pages[number]
	if page.Frame == p.frame.Number {
		s.glimpsed = glimpses{s.glimpsed[0] &^ page.Changes.Replaced, s.glimpsed[1] &^ page.Changes.Replaced}
	}
	if (p.frame.Number+uint64(v.Seat.ID()))%max(o.lingerFrames, v.pace.gap) == 0 {
		s.glimpsed = glimpses{0, s.glimpsed[0]}
	}
	enemies := s.inView & p.pages[number].occludable &^ (s.owned | s.teamed)
	if enemies != 0 && !o.exempt {
		s.withheld = o.hide(&p.space.Page(number).Points, enemies&^s.glimpsed[0])
		s.glimpsed[0] |= enemies &^ s.withheld
		s.withheld &^= s.glimpsed[1]
	}
	s.inView &^= s.withheld
}

// hide returns the slots that the viewer cannot come to see before a later frame could show them.
func (o *occlusion) hide(points *simd.Points, slots uint64) uint64 {
	hidden := o.here.hide(o.Occluders, o.scope, points, slots)
	if o.teleports {
		hidden = o.next.hide(o.Occluders, o.scope, points, hidden)
	}
	return hidden
}

func (l *lookout) stand(at ecs.Vec3, reach float32) { l.at, l.reach, l.cast = at, reach, false }

func (l *lookout) hide(walls *sight.Occluders, scope sight.Box, points *simd.Points, slots uint64) uint64 {
	if slots == 0 {
		return 0
	}
	if !l.cast {
		l.cast = true
		l.shadows.Cast(walls, l.at, l.reach, scope)
	}
	return l.shadows.Hide(points, slots)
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
