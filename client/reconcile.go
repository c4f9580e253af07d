package client

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/wire"
)

const (
	// Client and server may differ in architecture, and so in a float's last bits.
	absoluteTolerance = 1e-4
	relativeTolerance = 1e-5
	// maxReplay is the most ticks that are run again, and so the most inputs that must be kept.
	maxReplay = 120
)

// Misprediction is a field of the controlled entity in which a snapshot disagreed with the client.
type Misprediction struct {
	Tick   uint64
	Entity ecs.Entity
	// Field is a name such as "Pos.X".
	Field             string
	Predicted, Actual float64
	// Overruled says that a server system had changed the entity, so no client could have known.
	Overruled bool
}

// reconcile compares the newest snapshot with what was predicted for its tick
// and, if they differ, simulates again from it with the inputs still in flight.
func (p *predictor) reconcile() {
	tick := p.pendingTick
	if tick <= p.reconciled {
		return
	}
	overruled := p.pending.Overruled > p.reconciled
	past := &p.past[tick/uint64(p.game.Rates().TicksPerFrame())%pastFrames]
	known := past.tick == tick
	keepClaims := known && !overruled && p.reconciled > p.mute
	if p.client.casual && !keepClaims && !p.knowsControlled(tick) {
		return // its next claims must start from exactly where the server has it
	}
	p.before.capture(p.world)
	if p.claims() && (!known || p.client.tick > tick+maxReplay) {
		p.mute = p.client.tick // it cannot take up the path that it has been claiming
	}
	if known {
		past.restore(p.world)
	}
	p.world.Raw().SetTick(tick)
	p.adopt(tick, known, keepClaims)
	p.truth.capture(p.world)
	p.reconciled = tick

	if known && p.truth.equal(past) {
		p.before.restore(p.world)
		return
	}
	if known {
		p.diagnose(past, overruled)
	}
	past.copy(&p.truth)
	p.replay()
	p.smoother.absorb(p, &p.before, &p.current)
}

// knowsControlled reports whether the client has the server's state of the controlled entity at the pending tick.
func (p *predictor) knowsControlled(tick uint64) bool {
	t := p.client.mirror.Track(p.client.seat.Controls)
	if t == nil || p.pending.Complete {
		return true
	}
	frame := tick / uint64(p.game.Rates().TicksPerFrame())
	_, of := t.At(frame)
	return of == frame
}

// adopt overwrites the owned entities with what the server says of them at a
// tick. The world holds the client's prediction for that tick, if it is known.
func (p *predictor) adopt(tick uint64, known, keepClaims bool) {
	frame := tick / uint64(p.game.Rates().TicksPerFrame())
	if p.pending.Complete || !known {
		p.births.settled = tick
	} else {
		// A spawn that is not here may be in another packet, so it gets a second's grace.
		p.births.settled = max(p.births.settled, tick-min(tick, uint64(p.game.Rates().Simulate)))
	}
	p.owned = slices.DeleteFunc(p.owned, func(t *replication.Track) bool { return !t.Alive() || !t.Shape.Ahead })
	p.disown(known)
	for _, t := range p.owned {
		sample, of := t.At(frame)
		if sample == nil {
			continue
		}
		existed := ensure(p.world, t.Entity, p.componentsOf(t))
		*ecs.Get[ecs.Owner](p.world, t.Entity) = ecs.Owner{Seat: p.client.seat.ID}
		if existed && known && of < frame && !p.pending.Complete {
			continue
		}
		claimed := existed && keepClaims && t.Entity == p.client.seat.Controls
		for _, part := range t.Shape.Parts {
			if !claimed || p.game.Components()[part.Component].Policy&ecs.ClientOwned == 0 {
				part.Plan.Dequantize(p.world.Raw().Bytes(t.Entity, part.Component), part.Of(sample))
			}
		}
	}
}

// disown stops predicting the spawns that are settled, and what the player has lost.
func (p *predictor) disown(known bool) {
	p.touched.ClearAll()
	for table := range ecs.Tables(p.world, ecs.With[ecs.Owner]()) {
		for _, e := range table.Entities() {
			if e.Local() {
				if !known || p.births.slots[e.Index()].tick <= p.births.settled {
					p.world.Despawn(e)
				}
			} else if t := p.client.mirror.Track(e); t == nil || !t.Shape.Ahead {
				p.world.Despawn(e)
				page, _ := e.Page()
				p.touched.Set(uint(page)) // it, or the next holder of its index, may now be one of the others
			}
		}
	}
	p.repair()
}

// componentsOf returns what an owned entity has in the predicting world, in order.
func (p *predictor) componentsOf(t *replication.Track) []ecs.ComponentID {
	p.owning = append(append(p.owning[:0], ownerID(p.game)), t.Shape.Components...)
	if input := p.game.Input(); input != nil && t.Entity == p.client.seat.Controls {
		p.owning = append(p.owning, input.ID)
	}
	slices.Sort(p.owning)
	return p.owning
}

// replay runs the world up to the client's tick.
func (p *predictor) replay() {
	now := p.client.tick
	if p.world.Tick() > now || now-p.world.Tick() > maxReplay {
		p.world.Raw().SetTick(now)
	}
	p.current.capture(p.world)
	p.previous.copy(&p.current)
	p.hooks.Replaying = true
	for p.world.Tick() < now {
		p.step()
	}
	p.hooks.Replaying = false
	p.client.stats.Replays++
}

// diagnose counts a misprediction of the controlled entity, and names its first field.
func (p *predictor) diagnose(predicted *state, overruled bool) {
	c, e := p.client, p.client.seat.Controls
	if input := p.game.Input(); input != nil && predicted.value(p.game, predicted.find(e), input.ID) == nil {
		overruled = true // the server has handed over control
	}
	overruled = overruled || c.ended || p.carriedByAnother(e)
	for i := range p.game.Components() {
		info := &p.game.Components()[i]
		was, is := predicted.value(p.game, predicted.find(e), info.ID), p.truth.value(p.game, p.truth.find(e), info.ID)
		if !info.Ahead() || was == nil || is == nil {
			continue
		}
		if f := differingField(info, was, is); f != nil {
			if !overruled {
				c.stats.Corrections++
			}
			if c.config.OnMisprediction != nil {
				if p.names[f] == "" {
					p.names[f] = info.Plan.Describe(f.Path)
				}
				c.config.OnMisprediction(Misprediction{predicted.tick, e, p.names[f], f.Number(was), f.Number(is), overruled})
			}
			return
		}
	}
}

// carriedByAnother reports whether e rides on something whose place the client knows only late, and rounded.
func (p *predictor) carriedByAnother(e ecs.Entity) bool {
	if !p.client.view.riders {
		return false
	}
	rider, riding := ecs.Read[motion.Rider](p.world, e)
	return riding && !ecs.Has[ecs.Owner](p.world, rider.On)
}

func differingField(info *ecs.ComponentInfo, a, b []byte) *wire.Field {
	for i := range info.Plan.Fields {
		f := &info.Plan.Fields[i]
		var tolerance float64
		if f.IsFloat() {
			tolerance = absoluteTolerance + relativeTolerance*math.Abs(f.Number(b))
		}
		if !(f.Distance(a, b) <= tolerance) {
			return f
		}
	}
	return nil
}
