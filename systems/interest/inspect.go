package interest

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// Reason names the rule that decided whether a viewer sees an entity.
type Reason string

// Why an entity is seen.
const (
	Owner        Reason = "owner"
	InRing       Reason = "ring"
	Unplaced     Reason = "unplaced" // no rings apply to it
	Always       Reason = "always"
	AlwaysToTeam Reason = "team"
	Follows      Reason = "follows"
)

// Why an entity is not seen.
const (
	OutOfRange   Reason = "range"
	NoViewpoint  Reason = "viewpoint"
	Filtered     Reason = "filter"
	Occluded     Reason = "sight"
	LeaderUnseen Reason = "leader"
	NothingShown Reason = "audience" // it has no component that this viewer may get
	// Unchecked is an entity that is newer than the frame, or whose motionless page waits for its turn.
	Unchecked Reason = "unchecked"
)

// Verdict explains one entity's place in one view.
type Verdict struct {
	Reason   Reason
	Audience ecs.Audience
	// Ring counts from 1, and is zero outside them all. Reach is the outermost one's radius.
	Ring            int
	Distance, Reach float32
	// Period is the frames between the entity's turns, and Near says that no tier slows it.
	Period int
	Near   bool
	Leader ecs.Entity
}

// Eye returns the centre of a view's rings, if it has one.
func (v *View) Eye() (ecs.Vec3, bool) { return v.eye, v.hasEye }

// Explain says why the last [Pass.Look] found an entity visible, or not. It
// changes nothing, and runs none of the game's code.
func (p *Pass) Explain(v *View, e ecs.Entity, visible bool) Verdict {
	number, slot := e.Page()
	page, bit := p.frames.Newest().Page(number), uint64(1)<<slot
	if !v.begun || page == nil || page.Alive&bit == 0 || uint32(page.Generations[slot]) != e.Generation() {
		return Verdict{Reason: Unchecked}
	}
	rules, verdict := &p.pages[number], p.measure(v, e)
	teammate := v.team != 0 && page.Teams[slot] == int32(v.team)
	if page.Owners[slot] == int32(v.Seat.ID()) {
		verdict.Audience, verdict.Period, verdict.Near = ecs.ToOwner, 1, true
	} else if teammate {
		verdict.Audience = ecs.ToTeam
	}
	switch {
	case page.Shown[verdict.Audience]&bit == 0:
		verdict.Reason = NothingShown
	case verdict.Audience == ecs.ToOwner:
		verdict.Reason = Owner
	case rules.following&bit != 0:
		verdict.Reason, verdict.Leader = Follows, rules.leaders[slot]
		verdict.Period = p.measure(v, verdict.Leader).Period
		if leaderPage, leaderSlot := verdict.Leader.Page(); v.memory(leaderPage).inView>>leaderSlot&1 == 0 {
			verdict.Reason = LeaderUnseen
		}
	case rules.unplaced&bit != 0:
		verdict.Reason = Unplaced
	case rules.always&bit != 0:
		verdict.Reason = Always
	case rules.toTeam&bit != 0 && teammate:
		verdict.Reason = AlwaysToTeam
	case !v.hasEye:
		verdict.Reason = NoViewpoint
	case visible || verdict.Ring != 0:
		verdict.Reason = InRing
	default:
		verdict.Reason = OutOfRange
	}
	switch {
	case visible:
	case p.Hidden(v, e):
		verdict.Reason = Occluded
	case slices.Contains([]Reason{NothingShown, LeaderUnseen, NoViewpoint, OutOfRange}, verdict.Reason):
	case (rules.filtered|rules.private)&bit != 0:
		verdict.Reason = Filtered
	default:
		verdict.Reason = Unchecked
	}
	return verdict
}

// measure finds an entity's ring: the one that the view remembers, which allows for hysteresis, or else by its distance.
func (p *Pass) measure(v *View, e ecs.Entity) Verdict {
	number, slot := e.Page()
	placed, s := p.pages[number].placed, v.memory(number)
	for _, group := range placed {
		if group.slots>>slot&1 == 0 {
			continue
		}
		k := group.kind
		verdict := Verdict{Reach: k.outermost(), Period: len(k.turns[len(k.turns)-1])}
		at, ok := p.space.Position(e)
		if !ok || !v.hasEye {
			return verdict
		}
		verdict.Distance = at.Sub(v.eye).Len()
		ring := slices.IndexFunc(s.within[:len(k.rings)], func(slots uint64) bool { return slots>>slot&1 != 0 })
		if ring < 0 {
			ring = slices.IndexFunc(k.rings, func(r Ring) bool { return verdict.Distance <= r.Radius })
		}
		if ring >= 0 {
			verdict.Ring, verdict.Period, verdict.Near = ring+1, len(k.turns[ring]), ring == 0
		}
		return verdict
	}
	return Verdict{Period: 1, Near: true}
}

var nothingSeen seen

// memory returns what a view knows of a page, for reading.
func (v *View) memory(number int) *seen {
	if s := v.pages.Find(number); s != nil {
		return s
	}
	return &nothingSeen
}
