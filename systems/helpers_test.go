package systems_test

import (
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// position is exact, and stamped with the tick at which it was last written.
type position struct {
	X, Y float32
	Tick uint64
}

// restless entities change in every tick, without moving.
type restless struct{ Noise [2]uint32 }

// field is a game whose players each control an entity at the origin.
func field(options ...ecs.Option) *ecs.Game {
	return ecs.Define("field",
		ecs.Component[position](), ecs.Component[restless](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(position{})) }),
		ecs.Server(func(w *ecs.World) {
			ecs.Each2(w, func(_ ecs.Entity, at *position, r *restless) {
				at.Tick, r.Noise = w.Tick(), [2]uint32{w.Rand().Uint32(), w.Rand().Uint32()}
			})
		}),
		ecs.Options(options...),
	)
}

// settle is long enough for a change to show on a perfect link, in any ring.
const settle = 600 * time.Millisecond

func start(t *testing.T, options ...ecs.Option) (*sessiontest.Match, *sessiontest.Player) {
	m := sessiontest.New(t, field(options...), sessiontest.Config{})
	return m, join(m)
}

func join(m *sessiontest.Match) *sessiontest.Player {
	p := m.Join(client.Bot{})
	m.RunUntil(time.Second, p.Joined)
	return p
}

func sees(p *sessiontest.Player, e ecs.Entity) bool { return p.View().Latest().Alive(e) }

func moveTo(m *sessiontest.Match, e ecs.Entity, x float32) { ecs.Get[position](m.World(), e).X = x }

// updates counts how often each restless entity changes in a player's view during a span.
func updates(m *sessiontest.Match, p *sessiontest.Player, span time.Duration) map[ecs.Entity]int {
	counts, last := map[ecs.Entity]int{}, map[ecs.Entity]uint64{}
	for end := m.Now() + span; m.Now() < end; m.Step() {
		ecs.Each(p.View().Latest(), func(e ecs.Entity, at *position) {
			if tick, known := last[e]; known && tick != at.Tick {
				counts[e]++
			}
			last[e] = at.Tick
		})
	}
	return counts
}
