package benchmarks

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// clientCost is the time that one client has spent in each part of its frames.
type clientCost struct {
	receiving, absorbing, drawing time.Duration
	snapshots, frames             int
}

// measureClient runs one client's frames by hand, one a tick. An op is a snapshot's
// worth of ticks, and its allocations include the server's.
func measureClient(b *testing.B, m *sessiontest.Match, bot client.Bot, path string) (cost clientCost) {
	spec, err := link.Parse(path)
	if err != nil {
		b.Fatal(err)
	}
	p, down := m.Join(bot), link.NewPipe(spec, 1)
	p.SetLink(path)
	p.Paused, p.Tap = true, func(datagram []byte) bool { down.Send(m.Now(), datagram); return false }
	timed := func(total *time.Duration, part func()) {
		start := time.Now()
		part()
		*total += time.Since(start)
	}
	snapshot := func() {
		for range m.World().Game().Rates().TicksPerFrame() {
			now := m.Now()
			p.Update(now)
			for datagram, _, ok := down.Receive(now); ok; datagram, _, ok = down.Receive(now) {
				timed(&cost.receiving, func() { p.Receive(now, datagram) })
			}
			timed(&cost.absorbing, func() { p.Update(now) }) // no tick is due any more
			timed(&cost.drawing, func() { p.View().World() })
			m.Step()
			cost.frames++
		}
		cost.snapshots++
	}
	for range 400 {
		snapshot()
	}
	cost = clientCost{}
	b.ReportAllocs()
	for b.Loop() {
		snapshot()
	}
	if p.Err() != nil || p.Stats().Desyncs > 0 {
		b.Fatalf("the client failed: %v, %d desyncs", p.Err(), p.Stats().Desyncs)
	}
	return cost
}

// busyArena has players without clients, whom the server runs about, so that only the measured client shares its caches.
func busyArena(b *testing.B, others int, options ...ecs.Option) *sessiontest.Match {
	game := arena.Game.With(options...).With(ecs.Server(func(w *ecs.World) {
		ecs.Each2(w, func(_ ecs.Entity, in *arena.Input, owner *ecs.Owner) {
			if w.Seat(owner.Seat).Player()[0] == '#' {
				in.Forward, in.Yaw = 1, float32(math.Remainder(float64(in.Yaw+anywhere(w, 0.2)), 2*math.Pi))
			}
		})
	}))
	m := sessiontest.New(b, game, sessiontest.Config{Seed: 1})
	for i := range others {
		if _, err := m.World().Join("#" + strconv.Itoa(i)); err != nil {
			b.Fatal(err)
		}
	}
	return m
}

var circling = client.BotOf(func(v *client.View) arena.Input {
	return arena.Input{Forward: 1, Yaw: float32(v.Tick()%314) / 50, Jump: v.Tick()%90 == 0}
})

// BenchmarkClientReplay times all that a snapshot which disagrees costs after
// decoding: updating the others, comparing, and about ten ticks of replay.
func BenchmarkClientReplay(b *testing.B) {
	for _, players := range []int{1, 100} {
		b.Run("players="+strconv.Itoa(players), func(b *testing.B) {
			var replayed, snapshots float64
			m := busyArena(b, players-1,
				ecs.Server(func(w *ecs.World) {
					ecs.Each(w, func(_ ecs.Entity, vel *arena.Vel) { vel.Z -= 0.01 })
					snapshots += 1 / float64(w.Game().Rates().TicksPerFrame())
				}),
				ecs.Shared(func(w *ecs.World) {
					if w.Replaying() {
						replayed++
					}
				}))
			cost := measureClient(b, m, circling, "rtt=130ms")
			b.ReportMetric(float64(cost.absorbing)/float64(cost.snapshots), "ns/op")
			b.ReportMetric(replayed/snapshots, "ticks/op")
		})
	}
}

// BenchmarkClientDecode times opening and decoding one snapshot of the crowd.
func BenchmarkClientDecode(b *testing.B) {
	m := sessiontest.New(b, crowd.New(crowd.Generate(1)), sessiontest.Config{Seed: 1})
	cost := measureClient(b, m, client.BotOf(crowd.Bot), cleanLink)
	b.ReportMetric(float64(cost.receiving)/float64(cost.snapshots), "ns/op")
	b.ReportMetric(float64(ecs.Count(m.Players()[0].View().World())), "entities")
}

// BenchmarkClientView times one frame's View.World among 100 moving players.
func BenchmarkClientView(b *testing.B) {
	cost := measureClient(b, busyArena(b, 99), circling, cleanLink)
	b.ReportMetric(float64(cost.drawing)/float64(cost.frames), "ns/op")
}
