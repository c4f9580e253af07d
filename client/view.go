package client

import (
	"math/rand/v2"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replication"
)

// View is what a player sees: a world to query and draw, and its own place in it.
type View struct {
	client    *Client
	timeline  timeline
	latest    *ecs.World
	riders    bool
	stale     bool
	eye       ecs.Vec3
	predicted []ecs.Entity // as last drawn
	rand      *rand.Rand
	memory    map[reflect.Type]any
}

func newView(c *Client, seed uint64) *View {
	return &View{
		client: c, riders: motion.RiderOf(c.game) != nil, rand: rand.New(rand.NewPCG(seed, seed)), memory: map[reflect.Type]any{},
		timeline: newTimeline(c, ecs.NewEmptyWorld(c.game, ecs.Settings{})),
	}
}

func newTimeline(c *Client, w *ecs.World) timeline {
	return timeline{client: c, world: w, layouts: map[*replication.Shape]*layout{}}
}

// reset empties the world, which its users may have kept.
func (v *View) reset() {
	w := v.timeline.world
	for table := range ecs.Tables(w) {
		for _, e := range table.Entities() {
			w.Despawn(e)
		}
	}
	v.timeline, v.predicted, v.stale = newTimeline(v.client, w), nil, false
}

// World returns what to draw, as of the last [Client.Update]: what the player
// predicts at the present, and everyone else interpolated, a little in the past.
// Entities have the ids that they have on the server, and those that the player
// owns have an [ecs.Owner]. The world is for reading.
func (v *View) World() *ecs.World {
	c, w := v.client, v.timeline.world
	if !v.stale {
		return w
	}
	v.stale = false
	w.Raw().SetTick(c.tick)
	v.aim()
	if c.predictor != nil {
		v.retire()
	}
	v.timeline.draw(c.viewClock.frame(), v.eye)
	if c.predictor != nil {
		c.drawOwned(w)
	}
	if v.riders {
		c.motion.Carry(w)
	}
	return w
}

// aim finds the eye where the server will take it to be: where the viewpoint is after the newest tick.
func (v *View) aim() {
	c := v.client
	if c.motion.Position == nil {
		return
	}
	id := c.motion.Position.ID
	if p := c.predictor; p != nil {
		if value := p.current.value(c.game, p.current.find(c.seat.Viewpoint), id); value != nil {
			v.eye = c.motion.Read(value)
			return
		}
	}
	if t := c.mirror.Track(c.seat.Viewpoint); t != nil {
		if part, placed := t.Shape.Part(id); placed {
			sample, _ := t.Newest()
			v.eye = c.motion.Decode(part.Plan, func(lane int) int32 { return part.Of(sample)[lane] })
		}
	}
}

// retire removes what is no longer predicted.
func (v *View) retire() {
	current := &v.client.predictor.current
	for _, e := range v.predicted {
		if current.find(e) == nil {
			v.timeline.world.Despawn(e)
		}
	}
	v.predicted = v.predicted[:0]
	for _, entry := range current.entries {
		v.predicted = append(v.predicted, entry.entity)
	}
}

// Origin returns the predicted spawn, an entity whose id is Local, that e has
// taken over from; or zero. A renderer can hand that one's model or trail to e.
func (v *View) Origin(e ecs.Entity) ecs.Entity {
	if v.client.predictor == nil {
		return 0
	}
	return v.client.predictor.smoother.origins[e]
}

// Me returns the entity that the player controls, or zero.
func (v *View) Me() ecs.Entity { return v.inView(v.client.seat.Controls) }

// Viewpoint returns the entity from which the player sees the world, or zero.
func (v *View) Viewpoint() ecs.Entity { return v.inView(v.client.seat.Viewpoint) }

// inView returns e if [View.World] has it.
func (v *View) inView(e ecs.Entity) ecs.Entity {
	if p := v.client.predictor; p != nil && p.current.find(e) != nil || e != 0 && v.World().Alive(e) {
		return e
	}
	return 0
}

// Seat returns the number of the player's seat.
func (v *View) Seat() ecs.SeatID { return v.client.seat.ID }

// Team returns the player's team.
func (v *View) Team() ecs.Team { return v.client.seat.Team }

// Tick returns the tick of the player's newest input, which is ahead of the server's.
func (v *View) Tick() uint64 { return v.client.tick }

// OthersTick returns the moment, in the server's ticks, at which the nearest others are drawn.
func (v *View) OthersTick() float64 { return v.client.viewClock.tick }

// Rand returns seeded randomness for a bot.
func (v *View) Rand() *rand.Rand { return v.rand }

// Memory returns a bot's own T, which starts zero and lasts as long as the client.
func Memory[T any](v *View) *T {
	value, ok := v.memory[reflect.TypeFor[T]()].(*T)
	if !ok {
		value = new(T)
		v.memory[reflect.TypeFor[T]()] = value
	}
	return value
}
