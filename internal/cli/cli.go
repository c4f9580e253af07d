// Package cli is the command line that every game's binary has.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
)

// Game is one game that a binary can run.
type Game struct {
	Name string
	Bot  client.Bot
	// Load builds the game. trace is empty unless TakesTrace is set.
	Load       func(trace string, seed uint64) (*ecs.Game, error)
	TakesTrace bool
	// LineOfSight, if set, is what --line-of-sight adds to the game. It must leave the schema alone.
	LineOfSight ecs.Option
	// Hooks are the program's options. Without a Site.Wasm, the browser client is built from this program's source.
	server.Hooks
}

// Fixed returns a game that needs no loading.
func Fixed(game *ecs.Game, bot client.Bot) Game {
	return Game{Name: game.Name(), Bot: bot, Load: func(string, uint64) (*ecs.Game, error) { return game, nil }}
}

type commands struct {
	Demo   demoCommand   `cmd:"" help:"Run a server and 99 bots on this machine, with a seat left for you."`
	Serve  serveCommand  `cmd:"" help:"Run the whole system in one process."`
	Bots   botsCommand   `cmd:"" help:"Play against a server with real clients over real sockets."`
	Bench  benchCommand  `cmd:"" help:"Measure a server and its clients in memory, in virtual time."`
	Replay replayCommand `cmd:"" help:"Run a recorded match again, check it, and show it."`

	Telemetry telemetryCommand `cmd:"" help:"Read telemetry, and flag implausible speed and accuracy."`

	New     newCommand     `cmd:"" help:"Write a small working game into a folder."`
	Schema  schemaCommand  `cmd:"" help:"Print what a client in another language must know of the game, as JSON."`
	Version versionCommand `cmd:"" help:"Print Tickwire's version."`

	Cluster    clusterCommand    `cmd:"" group:"Cluster" help:"Run every role below on this machine, in two regions."`
	Secrets    secretsCommand    `cmd:"" group:"Cluster" help:"Generate a cluster's secrets."`
	Gateway    gatewayCommand    `cmd:"" group:"Cluster" help:"Take joins, and match players."`
	Fleet      fleetCommand      `cmd:"" group:"Cluster" help:"Keep a region's game servers warm, and start sessions on them."`
	GameServer gameServerCommand `cmd:"" group:"Cluster" name:"gameserver" help:"Host sessions for a fleet."`
	Drain      drainCommand      `cmd:"" group:"Cluster" help:"Move game servers' sessions to others, and wait for those servers to exit."`
	Edge       edgeCommand       `cmd:"" group:"Cluster" help:"Relay players to game servers."`
}

// env is what every command runs with.
type env struct {
	ctx    context.Context
	games  []Game
	stdout io.Writer
	status *statusLine
	log    *slog.Logger
	// flags are the keys given on the command line.
	flags []settings.Flag
}

// Main runs the process's command line and exits. The first game is the default.
func Main(games ...Game) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(Run(ctx, filepath.Base(os.Args[0]), os.Args[1:], os.Stdout, os.Stderr, games...))
}

// Run runs one command and returns its exit status.
func Run(ctx context.Context, name string, args []string, stdout, stderr io.Writer, games ...Game) (status int) {
	var names []string
	for _, game := range games {
		names = append(names, game.Name)
	}
	var unused []string
	if !slices.ContainsFunc(games, func(g Game) bool { return g.LineOfSight != nil }) {
		unused = append(unused, `\.LineOfSight$`)
	}
	exited := false
	var flags []settings.Flag
	parser := kong.Must(new(commands), kong.IgnoreFields(unused...), keyFlags(games, args, &flags),
		kong.Name(name), kong.Description("An authoritative multiplayer game server."), kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"game": names[0], "games": strings.Join(names, ", ")},
		kong.Exit(func(int) { exited = true }))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	switch {
	case exited:
		return 0
	case err != nil:
		_, _ = fmt.Fprintf(stderr, "%s: %v\nRun \"%[1]s --help\" for usage.\n", name, err)
		return 2
	}
	line := newStatusLine(stderr)
	err = command.Run(&env{ctx, games, stdout, line, slog.New(slog.NewTextHandler(line, nil)), flags})
	line.set("")
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", name, err)
		return 1
	}
	return 0
}

// gameFlags choose the game.
type gameFlags struct {
	Game  string `default:"${game}" enum:"${games}" help:"The game: one of ${games}."`
	Trace string `placeholder:"FILE" help:"A movement trace, for a game that plays one."`
	Seed  uint64 `default:"1" help:"The seed of bots, links and generated movement."`
}

// hostFlags change how a server runs the game.
type hostFlags struct {
	LineOfSight bool `help:"Withhold from each player those whom walls hide."`
}

func (f gameFlags) chosen(e *env) Game {
	return e.games[slices.IndexFunc(e.games, func(g Game) bool { return g.Name == f.Game })]
}

func (f gameFlags) load(e *env, host hostFlags) (*ecs.Game, error) {
	chosen := f.chosen(e)
	switch {
	case f.Trace != "" && !chosen.TakesTrace:
		return nil, fmt.Errorf("--trace: game %q plays no trace", f.Game)
	case host.LineOfSight && chosen.LineOfSight == nil:
		return nil, fmt.Errorf("--line-of-sight: game %q has no walls", f.Game)
	}
	game, err := chosen.Load(f.Trace, f.Seed)
	switch {
	case err != nil && f.Trace != "":
		return nil, fmt.Errorf("--trace: %w", err)
	case err != nil:
		return nil, err
	case host.LineOfSight:
		game = game.With(chosen.LineOfSight)
	}
	return f.label(game, host), nil
}
