package benchmarks

import (
	"strconv"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

// busyConn has sent 20 more packets each time that it is graded, and has a new round trip of 40 to 107 ms.
type busyConn struct{ seq, random uint64 }

func (c *busyConn) NewestAcked() uint64 {
	c.seq, c.random = c.seq+20, c.random*6364136223846793005+1442695040888963407
	return c.seq
}

func (c *busyConn) LatestRTT() time.Duration {
	return 40*time.Millisecond + time.Duration(c.random>>38)
}

func (c *busyConn) NextSeq() uint64 { return c.seq + 1 }

func (c *busyConn) CountAcked(first, end uint64) (remembered, acked int) {
	return int(end - first), int(end - first - c.random>>63)
}

// BenchmarkGrading grades 100 links, as a session does once a second.
func BenchmarkGrading(b *testing.B) {
	w := ecs.NewWorld(ecs.Define("graded"), ecs.Settings{Seats: 100})
	g := governor.Of(w)
	for i := range 100 {
		seat, err := w.Join(strconv.Itoa(i))
		if err != nil {
			b.Fatal(err)
		}
		g.Track(seat, &busyConn{random: uint64(i)})
	}
	b.ReportAllocs()
	for now := time.Second; b.Loop(); now += time.Second {
		g.Update(now)
	}
}

// BenchmarkLinks is the arena's tick with 100 players on each kind of link.
func BenchmarkLinks(b *testing.B) {
	for _, c := range []struct {
		name, link string
		game       *ecs.Game
	}{
		{"good", cleanLink, arena.Game},
		{"strained", "rtt=160ms", arena.Game},
		{"mixed", mixedLink, arena.Game},
		{"overBudget", cleanLink, arena.Game.With(systems.Budget(6000))},
	} {
		b.Run(c.name, func(b *testing.B) { measure(b, c.game, client.BotOf(arena.Bot), 100, c.link, 10*time.Second) })
	}
}
