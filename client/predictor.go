package client

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/wire"
)

// pastFrames is how many frames of prediction are kept for snapshots to be compared with.
const pastFrames = 64

// predictor runs the game's shared systems ahead of the server, on what the
// player owns. Its world also holds everyone else, as of the newest snapshot.
type predictor struct {
	client *Client
	game   *ecs.Game
	world  *ecs.World
	hooks  ecs.Prediction
	owned  []*replication.Track

	past              [pastFrames]state
	previous, current state // after the last two ticks
	truth, before     state

	// pending is the newest report that has yet to be reconciled, of the frame at pendingTick.
	pending     input.Report
	pendingTick uint64
	reconciled  uint64 // the tick of the last that was
	// Until this tick, the server may hold claims from a path that the client has left.
	mute uint64

	births   births
	mark     uint64 // of the world's changes, after others were last put right
	touched  bitset.BitSet
	owning   []ecs.ComponentID
	smoother smoother
	names    map[*wire.Field]string // of the fields that have been mispredicted
}

// newPredictor returns nil for a game in which a client simulates nothing.
func newPredictor(c *Client) *predictor {
	if !slices.ContainsFunc(c.game.Components(), func(info ecs.ComponentInfo) bool { return info.Ahead() }) {
		return nil
	}
	p := &predictor{client: c, game: c.game, world: ecs.NewEmptyWorld(c.game, ecs.Settings{}), names: map[*wire.Field]string{}}
	p.hooks.Name = p.births.name
	p.world.Raw().Predict(&p.hooks)
	witness := rewind.Of(p.world)
	witness.Screen, witness.OnShot = c.view.World, c.config.OnShot
	return p
}

// repair puts the others in the touched pages back as the server last gave them.
func (p *predictor) repair() {
	for number := range p.touched.EachSet() {
		for t := range p.client.mirror.Alive(int(number)) {
			if !t.Shape.Ahead {
				place(p.world, t)
			}
		}
	}
}

// take brings others up to date, undoing what shared systems did to them, and lists what the player owns.
func (p *predictor) take(changed []*replication.Track) {
	p.world.Raw().Touched(p.mark, p.touched.ClearAll())
	p.repair()
	for _, t := range changed {
		switch {
		case t.Shape.Ahead && t.Alive():
			if !slices.Contains(p.owned, t) {
				p.owned = append(p.owned, t)
			}
		case t.Alive():
			if page, _ := t.Entity.Page(); !p.touched.Test(uint(page)) {
				place(p.world, t)
			}
		case !t.Shape.Ahead && p.client.mirror.Track(t.Entity) == nil:
			p.world.Despawn(t.Entity)
		}
	}
	p.mark = p.world.Raw().Mark()
}

// step runs the world's next tick.
func (p *predictor) step() {
	seat, raw := p.client.seat, p.world.Raw()
	raw.Sit(seat.ID, seat.Team, seat.Controls, seat.Viewpoint)
	if component := p.game.Input(); component != nil {
		if value := raw.Bytes(seat.Controls, component.ID); value != nil {
			p.client.history.Load(p.world.Tick()+1, value)
		}
	}
	if p.client.ended {
		raw.SetTick(p.world.Tick() + 1) // the server runs no more systems either
	} else {
		p.world.Step()
	}

	tick, perFrame := p.world.Tick(), uint64(p.game.Rates().TicksPerFrame())
	if tick+1 >= p.client.tick {
		p.previous, p.current = p.current, p.previous
		p.current.capture(p.world)
	}
	if tick%perFrame == 0 {
		p.past[tick/perFrame%pastFrames].capture(p.world)
	}
}

// jump moves the world to another tick without simulating, as the clock has.
func (p *predictor) jump(tick uint64) {
	if tick < p.world.Tick() {
		p.mute = min(max(p.mute, p.world.Tick()), tick+uint64(p.game.Rates().Simulate))
	}
	p.world.Raw().SetTick(tick)
	for i := range p.past {
		p.past[i].tick = 0
	}
	p.current.capture(p.world)
}

// claims reports whether the client's own components may be sent as its word.
func (p *predictor) claims() bool {
	return p.reconciled > p.mute && p.current.find(p.client.seat.Controls) != nil
}

// births names the entities that a client spawns before the server has.
type births struct {
	slots [wire.PageSize]birth
	// settled is the tick up to which the server's own ids have taken over.
	settled uint64
}

type birth struct {
	tick       uint64
	nth        int
	generation uint32
}

func (b *births) name(tick uint64, nth int) ecs.Entity {
	slot := slices.IndexFunc(b.slots[:], func(old birth) bool { return old.tick == tick && old.nth == nth })
	if slot < 0 {
		if slot = slices.IndexFunc(b.slots[:], func(old birth) bool { return old.tick <= b.settled }); slot < 0 {
			return 0
		}
		b.slots[slot] = birth{tick, nth, b.slots[slot].generation + 1}
	}
	return wire.NewEntity(uint32(slot), b.slots[slot].generation)
}
