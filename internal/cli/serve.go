package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/netio/link"
)

type serveCommand struct {
	gameFlags
	hostFlags
	configFlags
}

func (c *serveCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	config, origins, err := c.read(e, c.chosen(e).Hooks, server.Config{})
	if err != nil {
		return err
	}
	config.Data = cmp.Or(config.Data, server.DefaultData(game))
	srv, err := server.ListenWith(game, config, e.hooks(c.chosen(e), nil))
	if err != nil {
		return origins.Locate(err)
	}
	err = e.serve(srv, func(ctx context.Context) error {
		trim()
		<-ctx.Done()
		return nil
	})
	if errors.Is(err, server.ErrHung) {
		return errors.Join(err, restart())
	}
	return err
}

// restart replaces this process with a new run of its command. It returns only if it cannot, as on Windows.
func restart() error {
	program, err := os.Executable()
	if err == nil {
		err = syscall.Exec(program, os.Args, os.Environ()) //nolint:gosec // the same program and arguments
	}
	return fmt.Errorf("cannot restart: %w", err)
}

type demoCommand struct {
	gameFlags
	hostFlags
	configFlags
	Duration time.Duration `placeholder:"D" help:"Stop after this long (default: at Ctrl-C)."`
	Link     link.Spec     `placeholder:"L" help:"The bots' simulated link, such as rtt=60ms,loss=1%."`
}

// Validate is called by the parser.
func (c *demoCommand) Validate() error {
	if c.Duration < 0 {
		return fmt.Errorf("--duration is %v; it must not be negative", c.Duration)
	}
	return nil
}

func (c *demoCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	const anyPort = "127.0.0.1:0" // so that a demo always starts
	config, origins, err := c.read(e, c.chosen(e).Hooks, server.Config{HTTP: anyPort, UDP: anyPort, Admin: anyPort})
	if err != nil {
		return err
	}
	if config.Seats == 1 {
		return origins.Locate(errors.New("seats is 1; a demo needs one for you and one for a bot"))
	}
	bar := e.buildBar()
	hooks := e.hooks(c.chosen(e), bar.show)
	_, unplayable := hooks.Site.Wasm()
	bar.clear()
	srv, err := server.ListenWith(game, config, hooks)
	if err != nil {
		return origins.Locate(err)
	}
	plan := load.Plan{Game: game, Bot: c.chosen(e).Bot, Players: srv.Seats() - 1, Duration: c.Duration, Link: c.Link, Seed: c.Seed}
	play := srv.URL() + "/"
	if unplayable != nil {
		play = "not in a browser; the warning above says why"
	}
	_, _ = fmt.Fprintf(e.stdout, "%d bots are playing %s over encrypted UDP. Ctrl-C stops them.\n  Play:      %s\n  Inspector: %s/\n",
		plan.Players, game.Name(), play, srv.AdminURL())
	var report load.Report
	err = e.serve(srv, func(ctx context.Context) (err error) {
		report, err = load.Rounds(ctx, srv.URL(), plan)
		return err
	})
	return e.print(report, false, err)
}

// serve runs a server for as long as work does. work's context ends at a signal, or if the server fails.
func (e *env) serve(srv *server.Server, work func(context.Context) error) error {
	group, workCtx := errgroup.WithContext(e.ctx)
	serverCtx, stop := context.WithCancel(context.WithoutCancel(e.ctx))
	group.Go(func() error { return srv.Run(serverCtx) })
	group.Go(func() error {
		e.status.watch(serverCtx, srv)
		return nil
	})
	group.Go(func() error {
		defer stop()
		return work(workCtx)
	})
	return group.Wait()
}
