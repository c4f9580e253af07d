//go:build linux

package process

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/benchmarks/internal/rig"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/systems"
)

const seats = 100

func bots(server *rig.Server, game *ecs.Game, bot client.Bot, players int) rig.Clients {
	return rig.Bots(server.Addresses["http"], load.Plan{Game: game, Bot: bot, Players: players, Seed: 1}, new(load.Report))
}

// BenchmarkOneSession is serve at its defaults, with a full arena.
func BenchmarkOneSession(b *testing.B) {
	server := start(b, rig.Serve(program(b), b.TempDir())...)
	measure(b, server, bots(server, arena.Game, client.BotOf(arena.Bot), seats), *warmUp, *watch).report(b, seats)
}

// BenchmarkSessions is 25 full arenas on one core.
func BenchmarkSessions(b *testing.B) {
	const players = 25 * seats
	tapes := recordTapes(b, arena.Game, arena.Bot, seats, *warmUp+*watch)
	server := startOnOneCore(b, rig.Serve(program(b), b.TempDir())...)
	measure(b, server, puppets(server, arena.Game, players, tapes), *warmUp, *watch).report(b, players)
}

// swarm has 2,000 entities that move as the crowd's do, all sent to everyone at 30 Hz.
func swarm() *ecs.Game {
	const entities, ticksPerFrame = 2000, 2
	motion := crowd.Generate(1)
	return ecs.Define("swarm",
		ecs.TickRates(ecs.Rates{Replicate: 60 / ticksPerFrame}),
		ecs.Component[crowd.Pose](),
		ecs.Input[crowd.Input](),
		systems.Budget(systems.Unlimited),
		ecs.OnStart(func(w *ecs.World) {
			for entity := range entities {
				w.Spawn(motion.Pose(entity, 0))
			}
		}),
		ecs.Server(func(w *ecs.World) {
			if entity := 0; w.Tick()%ticksPerFrame == 0 {
				ecs.Each(w, func(_ ecs.Entity, pose *crowd.Pose) {
					*pose = motion.Pose(entity, int(w.Tick()/ticksPerFrame))
					entity++
				})
			}
		}),
	)
}

// BenchmarkSwarm sends the swarm to 100 clients. One core cannot decode it for all, so some are bots and the rest puppets.
func BenchmarkSwarm(b *testing.B) {
	game := swarm()
	tapes := recordTapes(b, game, crowd.Bot, 1, time.Second)
	server := startOnOneCore(b, rig.Serve(os.Args[0], b.TempDir())...)
	clients := together(bots(server, game, client.BotOf(crowd.Bot), *decoders), puppets(server, game, seats-*decoders, tapes))
	measure(b, server, clients, *warmUp, *watch).report(b, seats)
}

func together(first, second rig.Clients) rig.Clients {
	return func(ctx context.Context, joined func()) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			return first(ctx, func() { group.Go(func() error { return second(ctx, joined) }) })
		})
		return group.Wait()
	}
}

// BenchmarkStartup times commands from their start: to its end for version, and otherwise until they serve.
func BenchmarkStartup(b *testing.B) {
	const runs = 10
	path, used := program(b), b.TempDir()
	serving := func(command ...string) time.Duration {
		server := start(b, command...)
		server.Stop()
		return server.Startup
	}
	for name, run := range map[string]func() time.Duration{
		"version": func() time.Duration {
			began := time.Now()
			require.NoError(b, exec.CommandContext(b.Context(), path, "version").Run())
			return time.Since(began)
		},
		"first-serve": func() time.Duration { return serving(rig.Serve(path, b.TempDir())...) },
		"later-serve": func() time.Duration { return serving(rig.Serve(path, used)...) },
		"demo":        func() time.Duration { return serving(path, "demo") },
	} {
		run() // fills the data directory, and the cache of browser builds
		var total time.Duration
		for range runs {
			total += run()
		}
		b.ReportMetric(total.Seconds()*1000/runs, name+"-ms")
	}
	b.ReportMetric(0, "ns/op")
}

func TestPuppetsPlayAndAreServed(t *testing.T) {
	const players = 4
	server := start(t, rig.Serve(program(t), t.TempDir())...)
	r := measure(t, server, puppets(server, arena.Game, players, recordTapes(t, arena.Game, arena.Bot, players, time.Second)), 0, 2*time.Second)
	assert.EqualValues(t, players, r.players)
	assert.Positive(t, r.rise[`inputs_total{fate="applied"}`])
	assert.Zero(t, r.rise[`inputs_total{fate="rejected"}`])
	assert.Positive(t, r.Core)
	assert.Greater(t, r.ResidentMB, r.PrivateMB)
}
