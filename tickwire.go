//go:build !js

package tickwire

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
)

// Config sets up [Serve]. Its zero value serves on loopback.
type Config = config.Config

// ErrHung is the error of [Serve] when game code does not return. Go cannot stop it, so the program must exit.
var ErrHung = server.ErrHung

var errNoGame = errors.New("tickwire: the game is nil; make one with ecs.Define")

// Main runs a game's command line (demo, serve, bots, bench and a cluster's roles) and exits. The
// bot plays in place of people: it turns a client's view into the game's input. It panics
// if game is nil, or if the bot is for another input.
//
// Compiled with GOOS=js, the same call is the game's browser client. demo and
// serve compile it by themselves; see docs/browser.md.
func Main[Input any](game *ecs.Game, bot func(*client.View) Input, options ...Option) {
	if game == nil {
		panic(errNoGame)
	}
	hosted := cli.Fixed(game, client.BotOf(bot))
	if err := hosted.Bot.Check(game); err != nil {
		panic(err)
	}
	hosted.Hooks = hooksOf(options)
	cli.Main(hosted)
}

// Serve hosts sessions of a game until ctx ends, and then stores them. It first brings
// back those that it had in its data directory, which is tickwire-data/GAME by default.
// It reads no file and no environment variable unless it is given a [ConfigFile].
func Serve(ctx context.Context, game *ecs.Game, config Config, options ...Option) error {
	if game == nil {
		return errNoGame
	}
	hooks := hooksOf(options)
	var from settings.Sources
	if hooks.ConfigFile != nil {
		from = settings.Sources{File: *hooks.ConfigFile, Environ: os.Environ()}
	}
	loaded, origins, err := server.Config(config).Load(from, hooks.Sections, nil)
	if err != nil {
		return err
	}
	loaded.Data = cmp.Or(loaded.Data, server.DefaultData(game))
	s, err := server.ListenWith(game, loaded, hooks)
	if err != nil {
		return origins.Locate(err)
	}
	return s.Run(ctx)
}
