package main

import (
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// A match is the real server and real clients, on a simulated link and in virtual time.
func TestItPassesToWhoeverIsCaught(t *testing.T) {
	match := sessiontest.New(t, Game, sessiontest.Config{Link: "rtt=80ms,loss=2%"})
	chaser := match.Join(client.BotOf(bot))
	match.RunUntil(5*time.Second, func() bool { return seesItselfAsIt(chaser) })

	idler := match.Join(client.Bot{})
	match.RunUntil(30*time.Second, func() bool { return seesItselfAsIt(idler) })

	if ecs.Has[It](match.World(), chaser.Seat().Controls()) {
		t.Error("the chaser is still It")
	}
}

func seesItselfAsIt(p *sessiontest.Player) bool { return ecs.Has[It](p.View().World(), p.View().Me()) }

// One op is one tick of a server with 100 players, from opening their packets to sealing its own.
func BenchmarkTick(b *testing.B) {
	match := sessiontest.NewBench(b, Game, sessiontest.Config{Link: "rtt=60ms"})
	for range 100 {
		match.Join(client.BotOf(bot))
	}
	match.Run(3 * time.Second)
	match.Report(b)
}
