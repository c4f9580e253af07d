package systems_test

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
	purse    struct{ Coins uint8 }
	plan     struct{ Step uint8 }
	standard struct{}
	veil     struct{}
	tether   struct{ To ecs.Entity }
)

var everyRule = ecs.Options(
	ecs.Component[purse](ecs.OwnerOnly), ecs.Component[plan](ecs.TeamOnly),
	ecs.Component[standard](ecs.ServerOnly), ecs.Component[veil](ecs.ServerOnly), ecs.Component[tether](ecs.ServerOnly),
	systems.Interest[position](systems.Ring{Radius: 20, Hz: 20}, systems.Ring{Radius: 60, Hz: 5}),
	systems.AlwaysToTeam[standard](),
	systems.FollowOwner(func(t tether) ecs.Entity { return t.To }),
	systems.Filter(func(*ecs.World, *ecs.Seat, ecs.Entity, veil) bool { return false }),
)

// standing is what a seat is to an entity.
func standing(w *ecs.World, seat *ecs.Seat, e ecs.Entity) (owns, onTeam bool) {
	team, hasOwn := ecs.Read[ecs.Team](w, e)
	if owner := w.SeatOf(e); !hasOwn && owner != nil {
		team = owner.Team
	}
	return w.SeatOf(e) == seat, team != 0 && team == seat.Team
}

// shouldSee is everyRule, worked out the slow way for a ring of a radius.
func shouldSee(w *ecs.World, seat *ecs.Seat, e ecs.Entity, radius float64) bool {
	owns, onTeam := standing(w, seat, e)
	if owns || ecs.Has[veil](w, e) {
		return owns
	}
	if t, _ := ecs.Read[tether](w, e); w.Alive(t.To) {
		return shouldSee(w, seat, t.To, radius)
	}
	eye, _ := ecs.Read[position](w, seat.Controls())
	at, _ := ecs.Read[position](w, e)
	return onTeam && ecs.Has[standard](w, e) || math.Hypot(float64(at.X-eye.X), float64(at.Y-eye.Y)) < radius
}

// stir makes one random change to an entity, or to a seat.
func stir(w *ecs.World, random *rand.Rand, entities []ecs.Entity, seat *ecs.Seat) {
	anywhere := position{X: 800 * random.Float32(), Y: 800 * random.Float32()}
	i := random.IntN(len(entities))
	if random.IntN(2) == 0 {
		i -= i % 150 // a few change often
	}
	e, eye := entities[i], ecs.Get[position](w, seat.Controls())
	changes := []func(){
		func() { w.Despawn(e); entities[i] = w.Spawn(anywhere, purse{}, plan{}) },
		func() { *ecs.Get[position](w, e) = anywhere },
		func() { ecs.Add(w, e, ecs.Owner{Seat: seat.ID()}) },
		func() { ecs.Remove[ecs.Owner](w, e) },
		func() { ecs.Add(w, e, ecs.Team(random.IntN(3))) },
		func() { ecs.Add(w, e, standard{}) },
		func() { ecs.Add(w, e, veil{}) },
		func() { ecs.Remove[veil](w, e) },
		func() { ecs.Get[purse](w, e).Coins++ },
		func() { ecs.Get[plan](w, e).Step++ },
		func() { ecs.Add(w, entities[i&^1], tether{entities[random.IntN(len(entities))|1]}) },
		func() { ecs.Remove[tether](w, e) },
		func() { eye.X += 3 * random.Float32() },
	}
	if random.IntN(200) == 0 {
		*eye, seat.Team = anywhere, ecs.Team(random.IntN(3))
	}
	changes[random.IntN(len(changes))]()
}

func TestEveryViewSettlesOnWhatTheRulesSay(t *testing.T) {
	for seed := range uint64(6) {
		m := sessiontest.New(t, field(everyRule), sessiontest.Config{Seed: seed, Link: "rtt=80ms,loss=5%,reorder=5%"})
		w, random, entities := m.World(), rand.New(rand.NewPCG(seed, 1)), make([]ecs.Entity, 6000)
		for i := range entities {
			entities[i] = w.Spawn(position{X: 800 * random.Float32(), Y: 800 * random.Float32()}, purse{}, plan{})
		}
		for range 3 {
			m.Join(client.Bot{})
		}
		m.Run(3 * time.Second)
		for range 4 {
			for change := range 600 {
				if stir(w, random, entities, m.Players()[random.IntN(3)].Seat()); change%10 == 0 {
					m.Step()
				}
			}
			m.Run(4 * time.Second)
			for _, p := range m.Players() {
				requireView(t, w, p, entities)
			}
		}
	}
}

func requireView(t *testing.T, w *ecs.World, p *sessiontest.Player, entities []ecs.Entity) {
	seat, view := p.Seat(), p.View().Latest()
	require.Zero(t, p.Stats().Desyncs)
	for _, e := range entities {
		if !view.Alive(e) {
			require.False(t, shouldSee(w, seat, e, 59.9), "%v is missing", e)
			continue
		}
		require.True(t, shouldSee(w, seat, e, 66.1), "%v is shown", e)
		owns, onTeam := standing(w, seat, e)
		require.Equal(t, owns, ecs.Has[purse](view, e))
		require.Equal(t, owns || onTeam, ecs.Has[plan](view, e))
		if owns {
			require.Equal(t, ecs.Get[purse](w, e), ecs.Get[purse](view, e))
		}
	}
}

func TestAHiddenLinkHidesTheRestOfItsChain(t *testing.T) {
	m, p := start(t, everyRule)
	car := m.World().Spawn(position{})
	rider := m.World().Spawn(position{}, tether{car}, veil{})
	gun := m.World().Spawn(position{}, tether{rider})
	m.Run(settle)
	assert.Equal(t, []bool{true, false, false}, []bool{sees(p, car), sees(p, rider), sees(p, gun)})
}

func TestAnOrphanWithNoPlaceGoesToNobody(t *testing.T) {
	m, p := start(t, everyRule)
	holder := m.World().Spawn(position{X: 500})
	held := m.World().Spawn(restless{}, tether{holder})
	m.World().Despawn(holder)
	m.Run(settle)
	assert.False(t, sees(p, held))
}

func TestAPlayersOwnEntityCannotStarveTheRest(t *testing.T) {
	type bulk struct{ Noise [24]uint32 }
	m, p := start(t, ecs.Component[bulk](), systems.Budget(3000), ecs.Server(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, b *bulk) {
			for i := range b.Noise {
				b.Noise[i] = w.Rand().Uint32()
			}
		})
	}))
	ecs.Add(m.World(), p.Seat().Controls(), bulk{})
	m.Run(time.Second)
	other := m.World().Spawn(position{X: 1})
	m.RunUntil(5*time.Second, func() bool { return sees(p, other) })
}
