package systems_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/systems/zone"
)

type (
	spot struct{ X, Y float32 }
	sign struct {
		Text  string  `net:"len=16"`
		Marks []uint8 `net:"len=4"`
		Wear  float32 `net:"min=0,max=9,step=1"`
	}
	chronicle struct {
		Signs    map[string]systems.Replica[sign]
		Bindings []systems.Binding
		// Digest depends on all that was seen, and on its order.
		Digest uint64
	}
)

func note(w *ecs.World, seen uint64) {
	c := ecs.DataOf[chronicle](w)
	c.Digest = c.Digest*1_000_003 + seen + 1
}

var town = ecs.Define("town",
	ecs.Component[spot](), systems.Interest[spot](systems.Ring{Radius: 10, Hz: 20}), systems.Replicated(systems.Delivery[sign]{}),
	ecs.Data(func() chronicle { return chronicle{Signs: map[string]systems.Replica[sign]{}} }),
	ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(somewhere(w))) }),
	systems.Zones[spot](), ecs.Server(bustle, build),
	systems.OnEnter(func(w *ecs.World, _ string, e ecs.Entity) { note(w, uint64(e)) }),
	systems.OnExit(func(w *ecs.World, _ string, e ecs.Entity) { note(w, ^uint64(e)) }))

func somewhere(w *ecs.World) spot { return spot{w.Rand().Float32() * 60, w.Rand().Float32() * 60} }

func pick(w *ecs.World) string { return fmt.Sprint(w.Rand().IntN(20)) }

func bustle(w *ecs.World) {
	at := somewhere(w)
	for e := range ecs.SpaceOf[spot](w).Within(ecs.Vec3{X: at.X, Y: at.Y}, 4) {
		if note(w, uint64(e)); w.Rand().IntN(2) == 0 {
			w.Despawn(e)
			note(w, uint64(w.Spawn(somewhere(w))))
		}
	}
	ecs.Each(w, func(e ecs.Entity, s *spot) {
		if note(w, uint64(e)); w.Rand().IntN(20) == 0 {
			*s = somewhere(w)
		}
	})
	for seat := range w.Seats() {
		if name := pick(w); zone.Of(w).Seated(name, seat) && seat.Connected() {
			note(w, uint64(len(systems.InZone(w, name))))
		}
	}
}

func build(w *ecs.World) {
	c, name, at := ecs.DataOf[chronicle](w), pick(w), somewhere(w)
	switch value := c.Signs[name].Write(w); w.Rand().IntN(7) {
	case 0:
		systems.SetZone(w, name, systems.SphereShape(ecs.Vec3{X: at.X, Y: at.Y}, 25))
	case 1:
		systems.RemoveZone(w, name)
	case 2:
		c.Signs[name].Destroy(w)
	case 3:
		c.Bindings = append(c.Bindings, c.Signs[name].Bind(w, pick(w)))
	case 4:
		if len(c.Bindings) > 0 {
			c.Bindings[w.Rand().IntN(len(c.Bindings))].Unbind(w)
		}
	default:
		if value == nil {
			c.Signs[name] = systems.NewReplica(w, name, sign{Text: name})
		} else {
			value.Marks, value.Wear = append(value.Marks[:min(3, len(value.Marks))], uint8(w.Tick())), at.X/7
		}
	}
}

// live plays one tick, and then has a player come or go.
func live(w *ecs.World) {
	w.Step()
	switch seat := w.Seat(ecs.SeatID(w.Rand().IntN(8))); {
	case seat == nil:
		_, _ = w.Join(pick(w))
	case seat.Kicked() || w.Rand().IntN(4) == 0:
		w.Leave(seat)
	case w.Rand().IntN(4) == 0:
		seat.Kick()
	default:
		w.SetConnected(seat, !seat.Connected())
	}
}

func TestARestoredWorldGoesOnAsAnUninterruptedOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settings := ecs.Settings{Seed: rapid.Uint64().Draw(t, "seed")}
		// The larger crowd has spatial grids, and ids dealt out by region.
		crowd := rapid.SampledFrom([]int{0, 30, 100, 1300}).Draw(t, "crowd")
		steady, broken := ecs.NewWorld(town, settings), ecs.NewWorld(town, settings)
		for range crowd {
			steady.Spawn(somewhere(steady))
			broken.Spawn(somewhere(broken))
		}
		var snapshot ecs.Snapshot
		for _, ticks := range rapid.SliceOfN(rapid.IntRange(1, 60), 2, 4).Draw(t, "ticks between restores") {
			for range ticks {
				live(steady)
				live(broken)
				broken.Copy(&snapshot)
			}
			var err error
			broken, err = ecs.Restore(town, snapshot.Save(nil))
			require.NoError(t, err)
		}
		require.Equal(t, ecs.DataOf[chronicle](steady), ecs.DataOf[chronicle](broken))
		require.True(t, slices.Equal(steady.Save(nil), broken.Save(nil)))
	})
}

// postedSign has ann in a zone and bob outside it, a free slot, and a sign bound to that zone.
func postedSign(t *testing.T) *ecs.World {
	w := ecs.NewWorld(town, ecs.Settings{Seed: 1})
	for i, player := range []string{"ann", "bob"} {
		seat, err := w.Join(player)
		require.NoError(t, err)
		*ecs.Get[spot](w, seat.Controls()) = spot{X: float32(50 * i)}
	}
	w.SetConnected(w.Seat(2), false)
	systems.SetZone(w, "inn", systems.SphereShape(ecs.Vec3{}, 5))
	gone, c := systems.NewReplica(w, "gone", sign{}), ecs.DataOf[chronicle](w)
	c.Signs["door"] = systems.NewReplica(w, "door", sign{"open", []uint8{1, 2}, 0.25})
	c.Bindings = append(c.Bindings, c.Signs["door"].Bind(w, "inn"))
	gone.Destroy(w)
	w.Run(func(w *ecs.World) { zone.Of(w).Pass() })
	return w
}

// Every release must open this fixture, which is postedSign's save, so it is never rewritten.
func TestVersion1SectionsOpenAndStayTied(t *testing.T) {
	save, err := os.ReadFile("testdata/version1.save")
	require.NoError(t, err)
	w, err := ecs.Restore(town, save)
	require.NoError(t, err)
	ann, bob := w.Seat(1), w.Seat(2)
	assert.Equal(t, ecs.DataOf[chronicle](postedSign(t)), ecs.DataOf[chronicle](w))
	value, _ := ecs.DataOf[chronicle](w).Signs["door"].Read(w)
	assert.Equal(t, sign{"open", []uint8{1, 2}, 0.25}, value)
	assert.Equal(t, []ecs.Entity{ann.Controls()}, systems.InZone(w, "inn"))
	assert.Equal(t, []bool{true, false}, []bool{ann.Connected(), bob.Connected()})

	service := replica.Of(w)
	isSent := func(v *replica.Viewer) bool {
		lane := new(stream.Sender)
		service.Send(v, lane, 1000)
		return lane.Unsent() > 0
	}
	inside, outside := service.Join(ann), service.Join(bob)
	assert.True(t, isSent(inside))
	assert.False(t, isSent(outside))
	*ecs.Get[spot](w, bob.Controls()) = spot{}
	w.Run(func(w *ecs.World) { zone.Of(w).Pass() })
	assert.True(t, isSent(outside), "he has walked in")
}

func TestReplicasRestoreIntoAnotherBuild(t *testing.T) {
	w := postedSign(t)
	systems.ReplicaNamed[sign](w, "door").Write(w).Wear = float32(math.Inf(1))
	var snapshot ecs.Snapshot
	w.Copy(&snapshot)
	save := snapshot.Save(nil)
	assert.Equal(t, []string{"sign.Wear"}, snapshot.NonFinite())
	{
		type sign struct {
			Since time.Duration
			Wear  float32
			Text  string `net:"len=4"`
		}
		later, err := ecs.Restore(ecs.Define("town", systems.Replicated(systems.Delivery[sign]{})), save)
		require.NoError(t, err)
		value, _ := systems.ReplicaNamed[sign](later, "door").Read(later)
		assert.Equal(t, sign{Text: "open"}, value)
	}
	{
		type sign struct {
			Text string `net:"len=3"`
		}
		_, err := ecs.Restore(ecs.Define("town", systems.Replicated(systems.Delivery[sign]{})), save)
		require.ErrorContains(t, err, `replica "door": field sign.Text has length 4, and its tag allows 3`)
	}
	type poster struct{ Size uint8 }
	later, err := ecs.Restore(ecs.Define("town", systems.Replicated(systems.Delivery[poster]{})), save)
	require.NoError(t, err)
	systems.NewReplica(later, "door", poster{})
	assert.Equal(t, replica.ID{Slot: 1, Generation: 2}, replica.Of(later).Find("door").ID, "a dropped kind's slot is free, and its handles are dead")
}

func TestReplicasAndZonesAreCopiedWithoutAllocating(t *testing.T) {
	w := postedSign(t)
	for i := range 10_000 {
		systems.NewReplica(w, fmt.Sprint(i), sign{})
	}
	var snapshot ecs.Snapshot
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		systems.ReplicaNamed[sign](w, "5000").Write(w).Wear++
		w.Copy(&snapshot)
	}))
}
