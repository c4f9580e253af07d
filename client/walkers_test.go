package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type (
	spot struct {
		X, Y float32 `net:"min=-512,max=512,step=1/256,lerp"`
	}
	stick struct {
		X    int8 `net:"min=-1,max=1"`
		Fire bool `net:"pulse"`
	}
	// drift moves an entity along x, in metres a second, on the server alone.
	drift struct{ Speed float32 }
)

const (
	walkSpeed = 6
	stride    = walkSpeed / 60.0
)

// walkers is a game in which players walk along a line.
var walkers = ecs.Define("walkers",
	ecs.Component[spot](ecs.Predicted), ecs.Component[drift](ecs.ServerOnly), ecs.Input[stick](),
	ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(spot{})) }),
	ecs.Shared(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, at *spot, in *stick) { at.X += float32(in.X) * stride })
	}),
	ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, at *spot, d *drift) { at.X += d.Speed * w.Dt() })
	}),
)

// fidget changes direction about six times a second.
var fidget = client.BotOf(func(v *client.View) stick {
	held := client.Memory[stick](v)
	if v.Rand().IntN(10) == 0 {
		held.X = int8(v.Rand().IntN(3) - 1)
	}
	return *held
})

// scene is a match with one player, whose clocks have settled.
type scene struct {
	*sessiontest.Match
	t      *testing.T
	player *sessiontest.Player
	orders *[]func(*ecs.World)
}

func stage(t *testing.T, game *ecs.Game, path string, bot client.Bot) *scene {
	s := &scene{t: t, orders: new([]func(*ecs.World))}
	s.Match = sessiontest.New(t, game.With(ecs.Server(func(w *ecs.World) {
		for _, order := range *s.orders {
			order(w)
		}
		*s.orders = nil
	})), sessiontest.Config{Link: path})
	s.player = s.Join(bot)
	s.Run(6 * time.Second)
	require.NotZero(t, s.me())
	return s
}

// order runs a function as a server system in the next tick.
func (s *scene) order(system func(*ecs.World)) {
	*s.orders = append(*s.orders, system)
	s.Step()
}

func (s *scene) me() ecs.Entity      { return s.player.Seat().Controls() }
func (s *scene) mine() ecs.Owner     { return ecs.Owner{Seat: s.player.Seat().ID()} }
func (s *scene) screen() *ecs.World  { return s.player.View().World() }
func (s *scene) hold(controls stick) { client.SetInput(s.player.Client, controls) }

// drawn returns where an entity is on the player's screen, and actual where it is on the server.
func (s *scene) drawn(e ecs.Entity) float64  { return s.xIn(s.screen(), e) }
func (s *scene) actual(e ecs.Entity) float64 { return s.xIn(s.World(), e) }

func (s *scene) xIn(w *ecs.World, e ecs.Entity) float64 {
	s.t.Helper()
	at, ok := ecs.Read[spot](w, e)
	require.True(s.t, ok, "entity %v is missing at tick %d", e, w.Tick())
	return float64(at.X)
}

// moves returns how far an entity moves on the screen in each of the next ticks.
func (s *scene) moves(e ecs.Entity, ticks int) (moves []float64) {
	for range ticks {
		from := s.drawn(e)
		s.Step()
		moves = append(moves, s.drawn(e)-from)
	}
	return moves
}

// monitor takes over a player's frame loop, to run it at any rate.
type monitor struct {
	*scene
	down *link.Pipe
	next time.Duration
}

func (s *scene) monitor(path string) *monitor {
	spec, err := link.Parse(path)
	require.NoError(s.t, err)
	m := &monitor{s, link.NewPipe(spec, 1), s.Now()}
	s.player.Paused = true
	s.player.Tap = func(datagram []byte) bool {
		m.down.Send(s.Now(), datagram)
		return false
	}
	return m
}

// play calls draw after each frame. As in a real frame loop, a datagram is timed by the frame that reads it.
func (m *monitor) play(d time.Duration, fps int, draw func()) {
	m.next = m.Now()
	for end := m.Now() + d; m.Now() < end; m.StepServer() {
		for m.StepClients(); m.next < m.Now(); m.next += time.Second / time.Duration(fps) {
			for datagram, _, ok := m.down.Receive(m.next); ok; datagram, _, ok = m.down.Receive(m.next) {
				m.player.Receive(m.next, datagram)
			}
			m.player.Update(m.next)
			draw()
		}
	}
}
