package client

import (
	"math/rand/v2"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replication"
)

// View is what a player sees: a world to query and draw, and its own place in it.
type View struct {
	client *Client
	world  *ecs.World
	shapes map[int]*replication.Shape // by entity index
	rand   *rand.Rand
	memory map[reflect.Type]any
}

func newView(c *Client, seed uint64) *View {
	return &View{
		client: c, world: ecs.NewEmptyWorld(c.game, ecs.Settings{}), shapes: map[int]*replication.Shape{},
		rand: rand.New(rand.NewPCG(seed, seed)), memory: map[reflect.Type]any{},
	}
}

// World returns the entities in view, under the ids that they have on the
// server. It is for reading, and is brought up to date by this call.
func (v *View) World() *ecs.World {
	v.world.Raw().SetTick(v.client.tick)
	v.client.mirror.Changed(v.show)
	return v.world
}

func (v *View) show(t *replication.Track) (keep bool) {
	raw := v.world.Raw()
	if !t.Alive() {
		v.world.Despawn(raw.At(t.Index()))
		delete(v.shapes, t.Index())
		return false
	}
	if !v.world.Alive(t.Entity) || v.shapes[t.Index()] != t.Shape {
		raw.Put(t.Entity, t.Shape.Components)
		v.shapes[t.Index()] = t.Shape
	}
	sample, _ := t.Newest()
	for _, part := range t.Shape.Parts {
		part.Plan.Dequantize(raw.Bytes(t.Entity, part.Component), part.Of(sample))
	}
	return false
}

// Me returns the entity that the player controls, or zero.
func (v *View) Me() ecs.Entity { return v.inView(v.client.seat.Controls) }

// Viewpoint returns the entity from which the player sees the world, or zero.
func (v *View) Viewpoint() ecs.Entity { return v.inView(v.client.seat.Viewpoint) }

func (v *View) inView(e ecs.Entity) ecs.Entity {
	if v.client.mirror.Track(e) == nil {
		return 0
	}
	return e
}

// Seat returns the number of the player's seat.
func (v *View) Seat() ecs.SeatID { return v.client.seat.ID }

// Team returns the player's team.
func (v *View) Team() ecs.Team { return v.client.seat.Team }

// Tick returns the tick of the player's newest input, which is ahead of the server's.
func (v *View) Tick() uint64 { return v.client.tick }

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
