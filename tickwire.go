//go:build !js

package tickwire

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/server"
)

// Config sets up [Serve]. Its zero value serves on loopback; docs/server.md lists the fields.
type Config = server.Config

// Option adds to [Main].
type Option struct{ apply func(*cli.Game) }

// Main runs a game's command line (demo, serve, bots, bench and a cluster's roles) and exits. The
// bot plays in place of people: it turns a client's view into the game's input.
//
// Compiled with GOOS=js, the same call is the game's browser client. demo and
// serve compile it by themselves; see docs/browser.md.
func Main[Input any](game *ecs.Game, bot func(*client.View) Input, options ...Option) {
	hosted := cli.Fixed(game, client.BotOf(bot))
	for _, option := range options {
		option.apply(&hosted)
	}
	cli.Main(hosted)
}

// Page serves a folder of files, with index.html in it, as the game's web page.
// It panics if dir is not a valid path.
func Page(files fs.FS, dir string) Option {
	return Option{func(g *cli.Game) { g.Page = folder(files, dir) }}
}

// Wasm serves a browser client that was compiled beforehand, so that the server
// needs neither Go nor the source. The folder holds game.wasm.gz and wasm_exec.js.
// It panics if dir is not a valid path.
func Wasm(files fs.FS, dir string) Option {
	return Option{func(g *cli.Game) { g.Wasm = folder(files, dir) }}
}

// Matcher has a game's own function form the matches of an experience whose mode is "queue".
func Matcher(experience string, match control.Matcher) Option {
	return Option{func(g *cli.Game) {
		if g.Matchers == nil {
			g.Matchers = map[string]control.Matcher{}
		}
		g.Matchers[experience] = match
	}}
}

// Outbox hands each T that the game posts with systems.Post to a function, off
// the tick, until it returns nil. An entry may come more than once, to any of a
// cluster's processes, and always under the same key.
func Outbox[T any](handle func(ctx context.Context, key string, value T) error) Option {
	return Option{func(g *cli.Game) {
		if g.Outbox == nil {
			g.Outbox = durable.Handlers{}
		}
		maps.Copy(g.Outbox, durable.Handle(handle))
	}}
}

func folder(files fs.FS, dir string) fs.FS {
	sub, err := fs.Sub(files, dir)
	if err != nil {
		panic(fmt.Errorf("tickwire: %w", err))
	}
	return sub
}

// ErrHung is the error of [Serve] when game code does not return. Go cannot stop it, so the program must exit.
var ErrHung = server.ErrHung

// Serve hosts sessions of a game until ctx ends, and then stores them. It first brings
// back those that it had in its data directory, which is tickwire-data/GAME by default.
func Serve(ctx context.Context, game *ecs.Game, config Config) error {
	config.Data = cmp.Or(config.Data, server.DefaultData(game))
	s, err := server.Listen(game, config)
	if err != nil {
		return err
	}
	return s.Run(ctx)
}
