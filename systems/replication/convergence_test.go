package replication_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

var seeds = flag.Uint64("seeds", 24, "how many random matches TestClientsSeeOnlyWhatTheServerHeldAndConverge plays")

type (
	spot struct {
		X, Y  float32
		Moves uint32
	}
	health struct{ Points uint32 }
	wallet struct{ Coins uint32 }
	orders struct{ Target uint32 }
	brain  struct{ Plan uint32 }
	beacon struct{}
	glow   struct {
		Level float32 `net:"max=256,step=1,lerp"`
	}
)

const (
	sightRadius = 60
	chaosField  = 160
)

var chaosGame = ecs.Define("chaos",
	ecs.Component[spot](), ecs.Component[health](), ecs.Component[beacon](), ecs.Component[glow](),
	ecs.Component[wallet](ecs.OwnerOnly), ecs.Component[orders](ecs.TeamOnly), ecs.Component[brain](ecs.ServerOnly),
	systems.Interest[spot](systems.Ring{Radius: 25, Hz: 20}, systems.Ring{Radius: sightRadius, Hz: 5}),
	systems.Always[beacon](),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(spot{X: chaosField / 2, Y: chaosField / 2})) }),
)

type maybe[T any] struct {
	value T
	has   bool
}

func lookUp[T any](w *ecs.World, e ecs.Entity) maybe[T] {
	value, has := ecs.Read[T](w, e)
	return maybe[T]{value, has}
}

// state is all of an entity that a client does not interpolate.
type state struct {
	entity ecs.Entity
	spot   spot
	health maybe[health]
	wallet maybe[wallet]
	orders maybe[orders]
	brain  maybe[brain]
	beacon bool
}

func statesIn(w *ecs.World) (states []state) {
	ecs.Each(w, func(e ecs.Entity, at *spot) { states = append(states, stateOf(w, e, *at)) })
	return states
}

func stateOf(w *ecs.World, e ecs.Entity, at spot) state {
	return state{e, at, lookUp[health](w, e), lookUp[wallet](w, e), lookUp[orders](w, e), lookUp[brain](w, e), ecs.Has[beacon](w, e)}
}

// chaos is a match in which anything may happen to any entity.
type chaos struct {
	*sessiontest.Match
	rng      *rand.Rand
	entities []ecs.Entity
	awake    map[ecs.Entity]bool
}

// entitled restates the rules: what a seat may know of the entities within reach.
func (c *chaos) entitled(seat *ecs.Seat, reach float32) (states []state) {
	w := c.World()
	eye, _ := ecs.Read[spot](w, seat.Controls())
	for _, e := range c.entities {
		at, _ := ecs.Read[spot](w, e) // a query would wake the resting pages
		s, owner := stateOf(w, e, at), w.SeatOf(e)
		if owner != seat && !s.beacon && (ecs.Vec3{X: at.X - eye.X, Y: at.Y - eye.Y}).Len() > reach {
			continue
		}
		team, explicit := ecs.Read[ecs.Team](w, e)
		if !explicit && owner != nil {
			team = owner.Team
		}
		s.brain = maybe[brain]{}
		if owner != seat {
			s.wallet = maybe[wallet]{}
			if team == 0 || team != seat.Team {
				s.orders = maybe[orders]{}
			}
		}
		states = append(states, s)
	}
	return states
}

func (c *chaos) anywhere() spot {
	return spot{X: c.rng.Float32() * chaosField, Y: c.rng.Float32() * chaosField}
}

func (c *chaos) spawn() {
	e := c.World().Spawn(c.anywhere(), wallet{c.rng.Uint32()}, orders{c.rng.Uint32()})
	c.entities, c.awake[e] = append(c.entities, e), c.rng.IntN(4) == 0
}

func setOrRemove[T any](c *chaos, e ecs.Entity, component T) {
	if c.rng.IntN(3) == 0 {
		ecs.Remove[T](c.World(), e)
	} else {
		ecs.Add(c.World(), e, component)
	}
}

func (c *chaos) mutate() {
	w, i, value := c.World(), c.rng.IntN(len(c.entities)), c.rng.Uint32()
	e, seat := c.entities[i], c.Players()[c.rng.IntN(len(c.Players()))].Seat()
	avatar := i < len(c.Players())
	switch action := c.rng.IntN(14); {
	case action < 2:
		c.spawn()
	case action < 4 && !avatar:
		w.Despawn(e)
		c.entities[i], c.entities = c.entities[len(c.entities)-1], c.entities[:len(c.entities)-1]
	case action == 4 && !avatar:
		setOrRemove(c, e, ecs.Owner{Seat: seat.ID()})
	case action == 5:
		setOrRemove(c, e, ecs.Team(1+value%2))
	case action == 6:
		setOrRemove(c, e, health{value})
	case action == 7:
		setOrRemove(c, e, wallet{value})
	case action == 8:
		setOrRemove(c, e, orders{value})
	case action == 9:
		setOrRemove(c, e, brain{value})
	case action == 10:
		setOrRemove(c, e, glow{float32(value % 256)})
	case action == 11:
		c.awake[e] = !c.awake[e]
	case action == 12 && value%4 == 0:
		setOrRemove(c, e, beacon{})
	case action == 12 && value%8 == 1:
		seat.Team = ecs.Team(c.rng.IntN(3))
	case action == 13:
		at, to := ecs.Get[spot](w, e), c.anywhere()
		*at = spot{to.X, to.Y, at.Moves + 1}
	}
}

func (c *chaos) move() {
	for _, e := range c.entities {
		if c.awake[e] {
			at := ecs.Get[spot](c.World(), e)
			*at = spot{at.X + c.rng.Float32()*4 - 2, at.Y + c.rng.Float32()*4 - 2, at.Moves + 1}
		}
	}
}

func newChaos(t *testing.T, seed uint64) *chaos {
	rng := rand.New(rand.NewPCG(seed, 0))
	budget := []int{3000, 6000, 20_000, systems.Unlimited}[seed%4]
	c := &chaos{Match: sessiontest.New(t, chaosGame.With(systems.Budget(budget)), sessiontest.Config{Seed: seed}), rng: rng, awake: map[ecs.Entity]bool{}}
	for range 3 {
		p := c.Join(client.Bot{})
		c.RunUntil(time.Second, p.Joined)
		c.entities = append(c.entities, p.Seat().Controls())
		c.awake[p.Seat().Controls()] = rng.IntN(2) == 0
	}
	for _, p := range c.Players() {
		rtt := []int{20, 80, 250, 700}[rng.IntN(4)]
		p.SetLink(fmt.Sprintf("rtt=%dms,jitter=%dms,loss=30%%,dup=10%%,reorder=20%%", rtt, rng.IntN(rtt/2)))
	}
	for range []int{5, 60, 200}[rng.IntN(3)] {
		c.spawn()
	}
	return c
}

// witness checks one client against all that it was ever entitled to.
type witness struct {
	*sessiontest.Player
	held  map[state]bool
	moves map[ecs.Entity]uint32
}

func (w *witness) check(t *testing.T, c *chaos) {
	for _, s := range c.entitled(w.Seat(), sightRadius*1.1001) {
		w.held[s] = true
	}
	for _, s := range statesIn(w.View().Latest()) {
		if !w.held[s] || s.spot.Moves < w.moves[s.entity] {
			t.Fatalf("tick %d, seat %d: shows %+v; held by the server: %t; had seen move %d", c.World().Tick(), w.Seat().ID(), s, w.held[s], w.moves[s.entity])
		}
		w.moves[s.entity] = s.spot.Moves
	}
}

// difference describes how a client differs from its view, or is empty.
func (c *chaos) difference(p *sessiontest.Player) string {
	shown, view := map[state]bool{}, p.View().Latest()
	for _, s := range statesIn(view) {
		shown[s] = true
		if lookUp[glow](view, s.entity) != lookUp[glow](c.World(), s.entity) {
			return fmt.Sprintf("wrong glow on %+v", s)
		}
	}
	for _, s := range c.entitled(p.Seat(), sightRadius*0.9999) {
		if !shown[s] {
			return fmt.Sprintf("missing %+v", s)
		}
	}
	for _, s := range c.entitled(p.Seat(), sightRadius*1.1001) {
		delete(shown, s)
	}
	for s := range shown {
		return fmt.Sprintf("ghost %+v", s)
	}
	return ""
}

func TestClientsSeeOnlyWhatTheServerHeldAndConverge(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			c := newChaos(t, seed)
			var witnesses []*witness
			for _, p := range c.Players() {
				w := &witness{p, map[state]bool{}, map[ecs.Entity]uint32{}}
				for _, e := range c.entities[:len(c.Players())] {
					w.held[state{entity: e, spot: spot{X: chaosField / 2, Y: chaosField / 2}}] = true
				}
				witnesses = append(witnesses, w)
			}
			frame := func() {
				for c.Step(); c.World().Tick()%3 != 0; {
					c.Step()
				}
				for _, w := range witnesses {
					w.check(t, c)
				}
			}
			for range 8 {
				pace := []int{0, 1, 4, 16}[c.rng.IntN(4)]
				for range 12 {
					for range pace {
						c.mutate()
					}
					c.move()
					frame()
				}
			}
			// The links stay as bad as they were. A second in agreement lets stragglers land.
			for frames, agreed := 0, 0; agreed < 20; frames++ {
				frame()
				agreed++
				for _, p := range c.Players() {
					if difference := c.difference(p); difference != "" {
						require.Less(t, frames, 1200, "seat %d has not converged: %s", p.Seat().ID(), difference)
						agreed = 0
					}
				}
			}
			for _, p := range c.Players() {
				require.NoError(t, p.Err())
				require.Zero(t, p.Stats().Desyncs, "desyncs of seat %d", p.Seat().ID())
			}
		})
	}
}
