package session_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/input"
)

const (
	topSpeed, thrust = 8, 10
	wallX            = 20
)

type (
	place struct {
		X, Y float32 `net:"min=-512,max=512,step=1/64,lerp"`
	}
	motion struct{ X, Y float32 }
	stick  struct {
		X, Y int8 `net:"min=-1,max=1"`
		Fire bool `net:"pulse,cooldown=0.25"`
	}
)

// skate accelerates as hard and as far as the bounds allow, and bounces off the wall.
func skate(w *ecs.World) {
	ecs.Each3(w, func(_ ecs.Entity, in *stick, at *place, vel *motion) {
		v := ecs.Vec3{X: vel.X, Y: vel.Y}.Add(ecs.Vec3{X: float32(in.X), Y: float32(in.Y)}.Unit().Scale(thrust * w.Dt()))
		if v = v.Unit().Scale(min(v.Len(), topSpeed)); at.X+v.X*w.Dt() > wallX-0.1 {
			v.X = -v.X
		}
		*vel, *at = motion{v.X, v.Y}, place{at.X + v.X*w.Dt(), at.Y + v.Y*w.Dt()}
	})
}

func rink(policy ecs.Policy, options ...ecs.Option) *ecs.Game {
	return ecs.Define("rink",
		ecs.Component[place](policy), ecs.Component[motion](policy), ecs.Input[stick](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(place{}, motion{})) }),
		ecs.Options(options...),
	)
}

var (
	competitiveRink = rink(ecs.Predicted, ecs.Shared(skate))
	casualRink      = rink(ecs.ClientOwned, ecs.Client(skate), systems.Casual[place](systems.Bounds{
		Speed: topSpeed, Acceleration: thrust,
		Blocked: func(_ *ecs.World, _ ecs.Entity, from, to ecs.Vec3) bool { return from.X < wallX != (to.X < wallX) },
	}))
)

// skater steers at random, drawn to the wall and the middle, and hammers the trigger.
var skater = client.BotOf(func(v *client.View) stick {
	held := client.Memory[stick](v)
	if v.Rand().IntN(30) == 0 {
		*held = stick{X: int8(v.Rand().IntN(3) - 1), Y: int8(v.Rand().IntN(3) - 1), Fire: true}
		if at, _ := ecs.Read[place](v.World(), v.Me()); at.X < 0 || math.Abs(float64(at.Y)) > 100 {
			held.X, held.Y = 1, int8(math.Copysign(1, float64(-at.Y)))
		}
	}
	return *held
})

func (c *cheater) place() *place { return ecs.Get[place](c.World(), c.seat.Controls()) }

// claim says that the cheater is dx from where the server has it, and runs the tick.
func (c *cheater) claim(dx float32) {
	w := ecs.NewEmptyWorld(casualRink, ecs.Settings{})
	record(c, c.next(), stick{}, input.Stamp{Claims: true})
	c.history.Claim(w, w.Spawn(place{X: c.place().X + dx}))
	c.send()
	c.step()
}

// newSkater returns a casual cheater who has stood at x for a while.
func newSkater(t *testing.T, x float32) *cheater {
	c := newCheater(t, casualRink)
	c.place().X = x
	for range 30 {
		c.claim(0)
	}
	require.Zero(t, c.seat.Suspicion)
	return c
}

func TestSpeedingGainsNothing(t *testing.T) {
	for _, factor := range []float32{1.2, 2, 10} {
		c := newSkater(t, 0)
		for range 300 {
			c.claim(-factor * topSpeed / 60)
		}
		assert.Less(t, -c.place().X, float32(5*topSpeed), "at %v times the limit", factor)
		assert.Greater(t, c.seat.Suspicion, float32(10))
	}
}

func TestReachingTopSpeedAtOnceIsRefused(t *testing.T) {
	for _, every := range []int{1, 2} { // withholding inputs must not hide it
		c := newSkater(t, 0)
		for tick := 1; tick <= 18; tick++ {
			if tick%every == 0 {
				c.claim(float32(every) * topSpeed / 60)
			} else {
				c.step()
			}
		}
		// Of the 2.4 m claimed, it keeps no more than a quarter second's head start would give.
		assert.Less(t, c.place().X, float32(thrust*0.55*0.55/2), "an input every %d ticks", every)
		assert.NotZero(t, c.seat.Suspicion)
	}
}

func TestATeleportIsUndone(t *testing.T) {
	c := newSkater(t, 0)
	c.claim(-5)
	assert.Zero(t, c.place().X)
	assert.InDelta(t, 1, c.seat.Suspicion, 0.01)

	for range 300 {
		c.step()
	}
	c.claim(-2 * topSpeed)
	assert.Zero(t, c.place().X, "silence saves up no long jump")
	assert.EqualValues(t, 2, c.Stats().Inputs.Corrected)
}

func TestCreepingThroughAWallIsRefused(t *testing.T) {
	c := newSkater(t, wallX-0.5)
	for range 120 {
		c.claim(1.0 / 64)
	}
	assert.InDelta(t, wallX-1.0/64, c.place().X, 1e-3)
	assert.NotZero(t, c.seat.Suspicion)
}

func TestAClaimMeansNothingInTheCompetitiveTier(t *testing.T) {
	c := newCheater(t, competitiveRink)
	c.history = input.NewHistory(casualRink)
	for range 10 {
		c.history.Record(c.next()+1, make([]byte, 3), input.Stamp{}) // a gap, so that each packet holds one input
		c.claim(0.05)
	}
	assert.Zero(t, *c.place())
	assert.EqualValues(t, 10, c.Stats().Inputs.Applied)
}

func TestTheServersMovesReachACasualClientWithoutSuspicion(t *testing.T) {
	for _, link := range []string{"", "rtt=100ms", "rtt=250ms,jitter=20ms,loss=10%"} {
		m := sessiontest.New(t, casualRink, sessiontest.Config{Seed: 1, Link: link})
		p, w := m.Join(skater), m.World()
		m.Run(3 * time.Second)
		for round := range 12 {
			to := place{X: -100, Y: float32(200 * (round%2*2 - 1))}
			if round%3 == 0 {
				w.Despawn(p.Seat().Controls())
				p.Seat().Control(w.Spawn(to, motion{}))
			} else {
				*ecs.Get[place](w, p.Seat().Controls()) = to
			}
			m.Run(2*time.Second + m.Period)
			drawn, _ := ecs.Read[place](p.View().World(), p.View().Me())
			held, _ := ecs.Read[place](w, p.Seat().Controls())
			require.InDelta(t, to.Y, drawn.Y, 2.5*topSpeed, link)
			require.InDelta(t, held.Y, drawn.Y, topSpeed/2, link)
			require.NotEqual(t, to, held, "the player moves on from there")
			require.Zero(t, p.Seat().Suspicion, link)
		}
	}
}

// A move of 4.6 steps is often rounded to 5, and a player who turns about each tick never makes that up.
func TestDodgingToAndFroIsNotSpeeding(t *testing.T) {
	const stride = 4.6 / 64
	game := rink(ecs.ClientOwned, systems.Casual[place](systems.Bounds{Speed: 60 * stride}), ecs.Client(func(w *ecs.World) {
		ecs.Each(w, func(_ ecs.Entity, at *place) { at.X = stride * float32(w.Tick()%2) })
	}))
	match := sessiontest.New(t, game, sessiontest.Config{Link: "rtt=60ms"})
	player := match.Join(client.Bot{})
	match.Run(5 * time.Second)
	assert.Zero(t, player.Seat().Suspicion)
	assert.Zero(t, match.Session().Stats().Inputs.Corrected)
}
