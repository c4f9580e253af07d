package client

import (
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replication"
)

// forgetAfter is how many frames after its removal a track is dropped though nobody has drawn it out.
const forgetAfter = 2 * ecs.FrameRing

// timeline draws the entities that the client does not predict, a little in the past.
type timeline struct {
	client *Client
	world  *ecs.World
	// moving is the tracks whose drawn state may yet change.
	moving   []mover
	outdated bool   // a packet has been taken in since the last draw
	swept    uint64 // the frame at which ended tracks were last dropped
	layouts  map[*replication.Shape]*layout
	other    []byte

	stretched motion.Stretch
	easedAt   float64
}

// recalled is how many decoded positions a mover keeps.
const recalled = 8

// mover is a track that is being drawn, with what need not be worked out again until the next packet.
type mover struct {
	*replication.Track
	layout    *layout
	trail     motion.Trail
	ages      [recalled]uint8 // of the positions, plus one
	positions [recalled]ecs.Vec3
}

func (m *mover) sample(age int) []int32 {
	lanes, _ := m.At(m.trail.Newest - uint64(age))
	return lanes
}

func (m *mover) position(rules *motion.Rules, age int) ecs.Vec3 {
	i := age % recalled
	if int(m.ages[i]) != age+1 {
		lanes := m.layout.position.Of(m.sample(age))
		m.ages[i], m.positions[i] = uint8(age+1), rules.Decode(m.layout.position.Plan, func(lane int) int32 { return lanes[lane] })
	}
	return m.positions[i]
}

// layout is how to draw the entities of one shape.
type layout struct {
	components []ecs.ComponentID
	parts      []replication.Part // less a position that is only its axes
	lag        *motion.Lag
	position   replication.Part
	placed     bool
}

func ownerID(game *ecs.Game) ecs.ComponentID {
	owner, _ := game.Lookup(reflect.TypeFor[ecs.Owner]())
	return owner.ID
}

func (l *timeline) take(changed []*replication.Track) {
	l.outdated = true
	for _, t := range changed {
		if !t.Marked {
			t.Marked, l.moving = true, append(l.moving, mover{Track: t})
		}
	}
	if newest := l.client.mirror.Newest(); newest >= l.swept+forgetAfter {
		l.swept = newest
		l.keep(func(m *mover) bool { return m.Alive() || m.Removed()+forgetAfter > newest || l.end(m.Track) })
	}
}

func (l *timeline) keep(moves func(*mover) bool) {
	kept := 0
	for i := range l.moving {
		m := &l.moving[i]
		if m.Marked = moves(m); m.Marked {
			if kept < i {
				l.moving[kept] = *m
			}
			kept++
		}
	}
	l.moving = slices.Delete(l.moving, kept, len(l.moving))
}

// end takes a track's entity out of the world, unless it has come back. It returns false, for keep.
func (l *timeline) end(t *replication.Track) bool {
	if next := l.client.mirror.Track(t.Entity); next == nil || next.Marked {
		l.world.Despawn(t.Entity)
	}
	return false
}

// stretch returns how far the outer rings' delay has followed the link's divisor by now.
func (l *timeline) stretch() motion.Stretch {
	c, at := l.client, l.client.viewClock.frame()
	l.stretched, l.easedAt = c.motion.Ease(l.stretched, int(c.seat.Divisor), at-l.easedAt), at
	return l.stretched
}

// draw puts every entity where a viewer at eye sees it at a time, in frames.
func (l *timeline) draw(at float64, eye ecs.Vec3) {
	rules, newest := l.client.motion, l.client.mirror.Newest()
	from := motion.Vantage{Eye: eye, Stretch: l.stretch()}
	l.keep(func(m *mover) bool {
		if m.Shape.Ahead {
			// The predictor draws it, but may not have since it was last drawn here.
			return !m.Alive() && l.end(m.Track)
		}
		if l.outdated || l.client.arrived {
			m.layout, m.trail, m.ages = l.layoutOf(m.Shape), motion.Trail{Newest: newest, Ages: m.Trail(newest)}, [recalled]uint8{}
		}
		var position motion.Positions
		if m.layout.placed {
			position = func(age int) ecs.Vec3 { return m.position(rules, age) }
		}
		span, own, begun := rules.Locate(m.trail, at, m.layout.lag, from, position)
		if !m.Alive() && own >= float64(m.Removed()) {
			return l.end(m.Track)
		}
		if begun {
			l.write(m, span)
		}
		if begun && m.layout.placed {
			rules.Write(l.world.Raw().Bytes(m.Entity, rules.Position.ID), span.At(position))
		}
		_, last := m.Newest()
		return !m.Alive() || !rules.Settled(last, at, from.Stretch)
	})
	l.outdated = false
}

func (l *timeline) write(m *mover, span motion.Span) {
	if !ensure(l.world, m.Entity, m.layout.components) && m.Shape.Audience == ecs.ToOwner {
		*ecs.Get[ecs.Owner](l.world, m.Entity) = ecs.Owner{Seat: l.client.seat.ID}
	}
	base, other := m.sample(span.Base), m.sample(span.Other)
	for _, part := range m.layout.parts {
		value := l.world.Raw().Bytes(m.Entity, part.Component)
		if part.Plan.Dequantize(value, part.Of(base)); part.Moves && span.Share != 0 {
			l.other = slices.Grow(l.other[:0], len(value))[:len(value)]
			part.Plan.Dequantize(l.other, part.Of(other))
			part.Plan.Blend(value, l.other, span.Share)
		}
	}
}

func (l *timeline) layoutOf(shape *replication.Shape) *layout {
	if known := l.layouts[shape]; known != nil {
		return known
	}
	rules, made := l.client.motion, &layout{components: shape.Components}
	if rules.Position != nil {
		made.position, made.placed = shape.Part(rules.Position.ID)
	}
	made.parts = slices.DeleteFunc(slices.Clone(shape.Parts), func(part replication.Part) bool {
		return made.placed && part == made.position && len(part.Plan.Fields) == rules.Axes()
	})
	if shape.Audience == ecs.ToOwner {
		made.components = append([]ecs.ComponentID{ownerID(l.client.game)}, shape.Components...)
	} else {
		made.lag = rules.LagOf(func(id ecs.ComponentID) bool { return slices.Contains(shape.Components, id) })
	}
	l.layouts[shape] = made
	return made
}
