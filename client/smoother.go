package client

import (
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

const (
	// An error shrinks to a third in blendTime, and is gone after blendLife.
	blendTime = 80 * time.Millisecond
	blendLife = 8 * blendTime
	// maxOffsets bounds the errors that are being blended away at once.
	maxOffsets = 1024
)

// smoother hides corrections: what a replay moved is drawn where it was, and glides to where it is.
type smoother struct {
	offsets []offset
	// origins holds, for each entity that took over from a predicted spawn, that spawn.
	origins map[ecs.Entity]ecs.Entity
}

type offset struct {
	entity    ecs.Entity
	component ecs.ComponentID
	field     *wire.Field
	by        float64
	since     time.Duration
}

func (o *offset) left(now time.Duration) float64 {
	return o.by * math.Exp(-float64(now-o.since)/float64(blendTime))
}

// absorb takes in what a replay changed.
func (s *smoother) absorb(p *predictor, before, after *state) {
	now := p.client.inputClock.now
	s.offsets = slices.DeleteFunc(s.offsets, func(o offset) bool { return now-o.since > blendLife })
	for e := range s.origins {
		if after.find(e) == nil {
			delete(s.origins, e)
		}
	}
	for i := range after.entries {
		is := &after.entries[i]
		was := before.find(is.entity)
		if was == nil && !is.entity.Local() {
			was = s.merge(p, before, after, is)
		}
		if was == nil {
			continue
		}
		if p.distance(before, was, after, is) > p.client.motion.Snap {
			s.offsets = slices.DeleteFunc(s.offsets, func(o offset) bool { return o.entity == is.entity })
			continue
		}
		for _, id := range is.components {
			s.add(p, is.entity, id, before.value(p.game, was, id), after.value(p.game, is, id))
		}
	}
}

func (s *smoother) add(p *predictor, e ecs.Entity, id ecs.ComponentID, was, is []byte) {
	plan := p.game.Components()[id].Plan
	for i := 0; was != nil && i < len(plan.Fields) && len(s.offsets) < maxOffsets; i++ {
		if f := &plan.Fields[i]; f.Lerp && !f.IsQuaternion() {
			if by := f.Difference(is, was); by != 0 && !math.IsNaN(by-by) {
				s.offsets = append(s.offsets, offset{e, id, f, by, p.client.inputClock.now})
			}
		}
	}
}

// merge finds the predicted spawn that a new entity of the server's replaces: the
// nearest that has just gone and has all of its components.
func (s *smoother) merge(p *predictor, before, after *state, is *entry) (origin *entry) {
	var nearest float32
	for i := range before.entries {
		was := &before.entries[i]
		lacks := func(id ecs.ComponentID) bool { return !slices.Contains(was.components, id) }
		if !was.entity.Local() || after.find(was.entity) != nil || s.merged(was.entity) || slices.ContainsFunc(is.components, lacks) {
			continue
		}
		if distance := p.distance(before, was, after, is); origin == nil || distance < nearest {
			origin, nearest = was, distance
		}
	}
	if origin == nil {
		return nil
	}
	if s.origins == nil {
		s.origins = map[ecs.Entity]ecs.Entity{}
	}
	s.origins[is.entity] = origin.entity
	for i := range s.offsets {
		if s.offsets[i].entity == origin.entity {
			s.offsets[i].entity = is.entity
		}
	}
	return origin
}

func (s *smoother) merged(local ecs.Entity) bool {
	for _, origin := range s.origins {
		if origin == local {
			return true
		}
	}
	return false
}

// distance returns how far apart two entries are, or zero if either has no position.
func (p *predictor) distance(a *state, inA *entry, b *state, inB *entry) float32 {
	rules := p.client.motion
	if rules.Position == nil {
		return 0
	}
	from, to := a.value(p.game, inA, rules.Position.ID), b.value(p.game, inB, rules.Position.ID)
	if from == nil || to == nil {
		return 0
	}
	return rules.Read(to).Sub(rules.Read(from)).Len()
}

// draw writes the predicted entities into the view's world: between their last
// two ticks, so that they move smoothly at any frame rate, plus what is left of their errors.
func (p *predictor) draw(w *ecs.World) {
	clock := &p.client.inputClock
	behind := 1 - min(max(clock.tick-float64(p.current.tick), 0), 1)
	for i := range p.current.entries {
		is := &p.current.entries[i]
		p.current.put(w, is)
		was := p.previous.find(is.entity)
		if was == nil || p.previous.tick+1 != p.current.tick || p.distance(&p.previous, was, &p.current, is) > p.client.motion.Snap {
			continue
		}
		for _, id := range is.components {
			if earlier := p.previous.value(p.game, was, id); earlier != nil {
				p.game.Components()[id].Plan.Blend(w.Raw().Bytes(is.entity, id), earlier, behind)
			}
		}
	}
	for i := range p.smoother.offsets {
		o := &p.smoother.offsets[i]
		if value := w.Raw().Bytes(o.entity, o.component); value != nil && clock.now-o.since <= blendLife && p.current.find(o.entity) != nil {
			o.field.Shift(value, o.left(clock.now))
		}
	}
}
