package zone_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type (
	place struct{ X, Y, Z float32 }
	loot  struct{ Gold uint16 }
)

func start(t *testing.T, options ...ecs.Option) (*sessiontest.Match, *ecs.World) {
	m := sessiontest.New(t, ecs.Define("zones", ecs.Component[place](), systems.Zones[place](), ecs.Options(options...),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(place{X: -100})) })), sessiontest.Config{})
	return m, m.World()
}

func TestHooksAndMembersAgreeWithTheShapes(t *testing.T) {
	inside := map[string]map[ecs.Entity]bool{"box": {}, "ball": {}, "all": {}}
	m, w := start(t,
		systems.OnEnter(func(_ *ecs.World, zone string, e ecs.Entity) {
			require.False(t, inside[zone][e])
			inside[zone][e] = true
		}),
		systems.OnExit(func(_ *ecs.World, zone string, e ecs.Entity) {
			require.True(t, inside[zone][e])
			delete(inside[zone], e)
		}))
	systems.SetZone(w, "box", systems.BoxShape(ecs.Vec3{X: 30, Y: 30, Z: 30}, ecs.Vec3{X: -10}))
	systems.SetZone(w, "ball", systems.SphereShape(ecs.Vec3{}, 25))
	systems.SetZone(w, "all", systems.SphereShape(ecs.Vec3{}, 1e9))
	r := rand.New(rand.NewPCG(1, 1))
	anywhere := func() place {
		return place{float32(r.IntN(21)*5 - 50), float32(r.IntN(21)*5 - 50), float32(r.IntN(3) * 15)}
	}
	entities := make([]ecs.Entity, 500)
	for range 100 {
		for range 50 {
			if e := &entities[r.IntN(len(entities))]; w.Alive(*e) && r.IntN(3) > 0 {
				*ecs.Get[place](w, *e) = anywhere()
			} else {
				w.Despawn(*e)
				*e = w.Spawn(anywhere())
			}
		}
		m.Step()
		want := map[string]map[ecs.Entity]bool{"box": {}, "ball": {}, "all": {}}
		ecs.Each(w, func(e ecs.Entity, at *place) {
			if want["all"][e] = true; at.X >= -10 && at.X <= 30 && at.Y >= 0 && at.Y <= 30 {
				want["box"][e] = true
			}
			if at.X*at.X+at.Y*at.Y+at.Z*at.Z <= 25*25 {
				want["ball"][e] = true
			}
		})
		require.Equal(t, want, inside)
		require.Len(t, systems.InZone(w, "box"), len(want["box"]))
	}
	systems.RemoveZone(w, "ball")
	m.Step()
	assert.Empty(t, inside["ball"])
}

func TestHooksMayChangeZonesEntitiesAndReplicas(t *testing.T) {
	var log []string
	m, w := start(t, systems.Replicated(systems.Delivery[loot]{}), ecs.Event[loot](),
		systems.OnEnter(func(w *ecs.World, zone string, _ ecs.Entity) {
			if log = append(log, "enter "+zone); zone == "trap" {
				systems.RemoveZone(w, "trap")
				systems.SetZone(w, "pit", systems.SphereShape(ecs.Vec3{X: -100}, 1))
				systems.NewReplica(w, "loot", loot{5}).Bind(w, "pit")
				ecs.Emit(w, loot{})
			}
		}),
		systems.OnExit(func(_ *ecs.World, zone string, _ ecs.Entity) { log = append(log, "exit "+zone) }))
	systems.SetZone(w, "trap", systems.SphereShape(ecs.Vec3{X: -100}, 1))
	p := m.Join(client.Bot{})
	got := 0
	client.On(p.Client, func(loot) { got++ })
	m.Run(time.Second)
	assert.Equal(t, []string{"enter trap", "exit trap", "enter pit"}, log)
	assert.Equal(t, []int{1, 1}, []int{got, len(p.Replicas())})
}

func TestMisuseIsRefused(t *testing.T) {
	_, w := start(t)
	for _, radius := range []float64{-1, math.NaN(), math.Inf(1)} {
		assert.Panics(t, func() { systems.SetZone(w, "bad", systems.SphereShape(ecs.Vec3{}, float32(radius))) })
	}
	assert.Panics(t, func() { ecs.Define("bare", systems.OnEnter(func(*ecs.World, string, ecs.Entity) {})) })
	bare := ecs.NewWorld(ecs.Define("bare", systems.Replicated(systems.Delivery[loot]{})), ecs.Settings{})
	assert.Panics(t, func() { systems.SetZone(bare, "z", systems.Shape{}) })
	assert.Panics(t, func() { systems.NewReplica(bare, "r", loot{}).Bind(bare, "z") })
}
