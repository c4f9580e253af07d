//go:build !js

// Command tickwire serves, plays and measures the example games.
package main

import (
	"context"
	"io/fs"
	"log/slog"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/server"
)

// prebuilt gives the browser client, in a binary from make dist.
var prebuilt func() (fs.FS, error)

func main() {
	for i := range games {
		games[i].Site.Wasm = prebuilt
	}
	cli.Main(games...)
}

var games = []cli.Game{
	{Name: "arena", Bot: client.BotOf(arena.Bot), Load: loadArena, LineOfSight: arena.LineOfSight, Hooks: server.Hooks{
		Site: server.Site{Page: arena.Page}, Outbox: durable.Handle(announce),
	}},
	{Name: "crowd", Bot: client.BotOf(crowd.Bot), Load: loadCrowd, TakesTrace: true},
}

func loadArena(string, uint64) (*ecs.Game, error) { return arena.Game, nil }

func announce(ctx context.Context, key string, result arena.Result) error {
	slog.InfoContext(ctx, "a round is won", "key", key, "winner", result.Winner, "points", result.Points)
	return nil
}

func loadCrowd(trace string, seed uint64) (*ecs.Game, error) {
	if trace == "" {
		return crowd.New(crowd.Generate(seed)), nil
	}
	motion, err := crowd.Load(trace)
	if err != nil {
		return nil, err
	}
	return crowd.New(motion), nil
}
