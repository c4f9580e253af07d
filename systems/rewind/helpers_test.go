package rewind_test

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

const (
	near, ramp, far = 15, 35, 80 // distances from the shooter
	millimetres     = 0.003
)

type (
	pos struct {
		X, Y, Z float32 `net:"min=-512,max=512,step=1/64,lerp"`
	}
	// orbit circles a point at 6 m/s, unless it is paused.
	orbit struct {
		X, Phase float32
		Paused   bool
	}
	badge   struct{ Rank uint8 }
	trigger struct{ Held bool }
)

func circle(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, o *orbit, at *pos) {
		if !o.Paused {
			o.Phase += 2 * w.Dt()
			sin, cos := math.Sincos(float64(o.Phase))
			at.X, at.Y = o.X+3*float32(cos), 3*float32(sin)
		}
	})
}

// scene is where each entity was seen.
type scene map[ecs.Entity]pos

// gallery is a match in which one player stands at the origin, and both sides note what it sees in each tick.
type gallery struct {
	*sessiontest.Match
	player         *sessiontest.Player
	drawn, rewound map[uint64]scene
	// watch, if set, is shown each of the player's screens; judge runs in a server system.
	watch func(screen *ecs.World)
	judge func(w *ecs.World, shooter ecs.Entity)
}

func newGallery(t *testing.T, link string, options ...ecs.Option) *gallery {
	g := &gallery{drawn: map[uint64]scene{}, rewound: map[uint64]scene{}}
	game := ecs.Define("gallery",
		ecs.Component[pos](ecs.Predicted, ecs.Rewound), ecs.Component[badge](ecs.Rewound), ecs.Component[orbit](ecs.ServerOnly),
		ecs.Input[trigger](), systems.Interest[pos](), systems.Riding(),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(pos{})) }),
		ecs.Server(circle, g.look), ecs.Options(options...),
	)
	g.Match = sessiontest.New(t, game, sessiontest.Config{Seed: 1, Link: link})
	g.player = g.Join(client.BotOf(g.play))
	g.Run(4 * time.Second)
	return g
}

func (g *gallery) play(v *client.View) trigger {
	seen := scene{}
	ecs.Each(v.World(), func(e ecs.Entity, at *pos) { seen[e] = *at }, ecs.Without[ecs.Owner]())
	g.drawn[v.Tick()] = seen
	if g.watch != nil {
		g.watch(v.World())
	}
	return trigger{Held: true}
}

func (g *gallery) look(w *ecs.World) {
	ecs.Each(w, func(me ecs.Entity, _ *trigger) {
		g.rewound[w.Tick()] = maps.Collect(systems.SeenBy[pos](w, me))
		if g.judge != nil {
			g.judge(w, me)
		}
	})
}

// target spawns an entity that circles at a distance.
func (g *gallery) target(distance float32) ecs.Entity {
	return g.World().Spawn(pos{X: distance + 3}, orbit{X: distance})
}

// miss returns how far apart the two sides saw an entity in the newest tick; infinity if either did not.
func (g *gallery) miss(e ecs.Entity) float64 {
	drawn, onScreen := g.drawn[g.World().Tick()][e]
	rewound, found := g.rewound[g.World().Tick()][e]
	if !onScreen || !found {
		return math.Inf(1)
	}
	return float64(ecs.Vec3(drawn).Sub(ecs.Vec3(rewound)).Len())
}

// compare plays for ten seconds, calling each before every tick. It returns the
// share of the ticks in which the two sides agreed on an entity, and their worst miss.
func (g *gallery) compare(e ecs.Entity, each func(tick int)) (share, worst float64) {
	const ticks = 600
	g.Run(time.Second)
	agreed := 0
	for tick := range ticks {
		if each != nil {
			each(tick)
		}
		g.Step()
		if worst = max(worst, g.miss(e)); g.miss(e) <= millimetres {
			agreed++
		}
	}
	return float64(agreed) / ticks, worst
}
