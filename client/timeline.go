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
	moving  []*replication.Track
	layouts map[*replication.Shape]*layout
	other   []byte
}

// layout is how to draw the entities of one shape.
type layout struct {
	components []ecs.ComponentID
	lag        *motion.Lag
	position   replication.Part
	placed     bool
}

func ownerID(game *ecs.Game) ecs.ComponentID {
	owner, _ := game.Lookup(reflect.TypeFor[ecs.Owner]())
	return owner.ID
}

func (l *timeline) take(changed []*replication.Track) {
	for _, t := range changed {
		if !t.Marked {
			t.Marked, l.moving = true, append(l.moving, t)
		}
	}
	if newest := l.client.mirror.Newest(); newest%forgetAfter == 0 {
		l.keep(func(t *replication.Track) bool { return t.Alive() || t.Removed()+forgetAfter > newest || l.end(t) })
	}
}

func (l *timeline) keep(moves func(*replication.Track) bool) {
	l.moving = slices.DeleteFunc(l.moving, func(t *replication.Track) bool {
		t.Marked = moves(t)
		return !t.Marked
	})
}

// end takes a track's entity out of the world, unless it has come back. It returns false, for keep.
func (l *timeline) end(t *replication.Track) bool {
	if next := l.client.mirror.Track(t.Entity); next == nil || next.Marked {
		l.world.Despawn(t.Entity)
	}
	return false
}

// draw puts every entity where a viewer at eye sees it at a time, in frames.
func (l *timeline) draw(at float64, eye ecs.Vec3) {
	rules, newest := l.client.motion, l.client.mirror.Newest()
	l.keep(func(t *replication.Track) bool {
		if t.Shape.Ahead {
			return false
		}
		layout := l.layoutOf(t.Shape)
		sample := func(age int) []int32 {
			lanes, _ := t.At(newest - uint64(age))
			return lanes
		}
		var position motion.Positions
		if layout.placed {
			position = func(age int) ecs.Vec3 {
				lanes := layout.position.Of(sample(age))
				return rules.Decode(layout.position.Plan, func(lane int) int32 { return lanes[lane] })
			}
		}
		span, own, begun := rules.Locate(motion.Trail{Newest: newest, Ages: t.Trail(newest)}, at, layout.lag, eye, position)
		if !t.Alive() && own >= float64(t.Removed()) {
			return l.end(t)
		}
		if begun {
			l.write(t, layout, sample(span.Base), sample(span.Other), span.Share)
		}
		if begun && layout.placed {
			rules.Write(l.world.Raw().Bytes(t.Entity, rules.Position.ID), span.At(position))
		}
		_, last := t.Newest()
		return !t.Alive() || !rules.Settled(last, at)
	})
}

func (l *timeline) write(t *replication.Track, layout *layout, base, other []int32, share float64) {
	if !ensure(l.world, t.Entity, layout.components) && t.Shape.Audience == ecs.ToOwner {
		*ecs.Get[ecs.Owner](l.world, t.Entity) = ecs.Owner{Seat: l.client.seat.ID}
	}
	for _, part := range t.Shape.Parts {
		value := l.world.Raw().Bytes(t.Entity, part.Component)
		if part.Plan.Dequantize(value, part.Of(base)); part.Moves && share != 0 {
			l.other = slices.Grow(l.other[:0], len(value))[:len(value)]
			part.Plan.Dequantize(l.other, part.Of(other))
			part.Plan.Blend(value, l.other, share)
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
	if shape.Audience == ecs.ToOwner {
		made.components = append([]ecs.ComponentID{ownerID(l.client.game)}, shape.Components...)
	} else {
		made.lag = rules.LagOf(func(id ecs.ComponentID) bool { return slices.Contains(shape.Components, id) })
	}
	l.layouts[shape] = made
	return made
}
