package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestBotsGatherOnAPoorLink(t *testing.T) {
	match := sessiontest.New(t, Game, sessiontest.Config{Link: "rtt=150ms,jitter=20ms,loss=3%"})
	for range 10 {
		match.Join(client.BotOf(bot))
	}
	replay := match.Record()
	match.Run(15 * time.Second)

	assert.Equal(t, gems, ecs.Count(match.World(), ecs.With[Gem]()))
	for _, player := range match.Players() {
		score, _ := ecs.Read[Score](player.View().World(), player.View().Me())
		leader, _ := client.ReplicaOf[Leader](player.Client, "leader")
		assert.Greater(t, score.Points, uint32(20))
		assert.NotEmpty(t, leader.Player)
		assert.Zero(t, player.Seat().Suspicion)
		assert.Zero(t, player.Stats().Desyncs)
	}
	replay.Verify()
}

func TestAGemScoresOnce(t *testing.T) {
	w := ecs.NewEmptyWorld(Game, ecs.Settings{})
	w.Spawn(Pos{}, Gem{Value: 3})
	first, second := w.Spawn(Pos{}, Score{}), w.Spawn(Pos{}, Score{})
	w.Run(gather)
	assert.EqualValues(t, 3, ecs.Get[Score](w, first).Points+ecs.Get[Score](w, second).Points)
}

func TestASpeederIsKicked(t *testing.T) {
	match := sessiontest.New(t, Game, sessiontest.Config{Link: "rtt=60ms"})
	speeder := match.JoinAs("speeder", Game.With(ecs.Client(move)), client.BotOf(bot)) // moves twice a tick
	match.RunUntil(30*time.Second, func() bool { return speeder.Err() != nil })
	assert.ErrorIs(t, speeder.Err(), transport.Kicked)
}

func crowded(tb testing.TB, players int) *sessiontest.Bench {
	bench := sessiontest.NewBench(tb, Game, sessiontest.Config{Link: "rtt=60ms"})
	for range players {
		bench.Join(client.BotOf(bot))
	}
	bench.Run(10 * time.Second)
	return bench
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	bench := crowded(t, 20)
	bench.Measure(5*time.Second, nil)
	assert.LessOrEqual(t, bench.Cost().Allocs, uint64(2), "only for a new page of entities")
}

func BenchmarkTick(b *testing.B) { crowded(b, 100).Report(b) }
