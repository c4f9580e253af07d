// Package tickwire is an authoritative multiplayer game server.
//
// A game is one value, made with [ecs.Define] from plain structs and functions.
// [Main] turns that value into a whole command line, and [Serve] runs it inside
// a program of your own.
package tickwire

import (
	"context"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/server"
)

// Config sets up [Serve]. Its zero value serves on loopback; docs/server.md lists the fields.
type Config = server.Config

// Main runs a game's command line (demo, serve, bots and bench) and exits. The
// bot plays in place of people: it turns a client's view into the game's input.
func Main[Input any](game *ecs.Game, bot func(*client.View) Input) {
	cli.Main(cli.Fixed(game, client.BotOf(bot)))
}

// Serve hosts sessions of a game until ctx ends.
func Serve(ctx context.Context, game *ecs.Game, config Config) error {
	s, err := server.Listen(game, config)
	if err != nil {
		return err
	}
	return s.Run(ctx)
}
