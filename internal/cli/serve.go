package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/netio/link"
)

// serverFlags go over the configuration file.
type serverFlags struct {
	HTTP   string `name:"http" placeholder:"ADDR" help:"The address for joins and /healthz (default: 127.0.0.1:8080; in demo, a free port)."`
	UDP    string `name:"udp" placeholder:"ADDR" help:"The address for play (default: 127.0.0.1:7777; in demo, a free port)."`
	Admin  string `placeholder:"ADDR" help:"The address for /metrics (default: 127.0.0.1:9090; in demo, a free port)."`
	Data   string `placeholder:"DIR" help:"The directory for what the server stores."`
	Config string `placeholder:"FILE" help:"A TOML configuration file."`
}

// config takes each address from its flag, else from the file, else from fallback.
func (f serverFlags) config(e *env, fallback string) (c server.Config, err error) {
	if f.Config != "" {
		if c, err = server.ReadConfig(f.Config); err != nil {
			return c, fmt.Errorf("--config: %w", err)
		}
	}
	c.HTTP, c.UDP, c.Admin = cmp.Or(f.HTTP, c.HTTP, fallback), cmp.Or(f.UDP, c.UDP, fallback), cmp.Or(f.Admin, c.Admin, fallback)
	c.Data, c.Logger = cmp.Or(f.Data, c.Data), e.log
	return c, nil
}

type serveCommand struct {
	gameFlags
	serverFlags
}

func (c *serveCommand) Run(e *env) error {
	game, _, err := c.load(e)
	if err != nil {
		return err
	}
	config, err := c.config(e, "")
	if err != nil {
		return err
	}
	srv, err := server.Listen(game, config)
	if err != nil {
		return err
	}
	return e.serve(srv, func(ctx context.Context) error {
		<-ctx.Done()
		return nil
	})
}

type demoCommand struct {
	gameFlags
	serverFlags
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
	game, bot, err := c.load(e)
	if err != nil {
		return err
	}
	config, err := c.config(e, "127.0.0.1:0") // any free ports, so that a demo always starts
	if err != nil {
		return err
	}
	if config.Seats == 1 {
		return errors.New("seats is 1; a demo needs one for you and one for a bot")
	}
	srv, err := server.Listen(game, config)
	if err != nil {
		return err
	}
	plan := load.Plan{Game: game, Bot: bot, Players: srv.Seats() - 1, Duration: c.Duration, Link: c.Link, Seed: c.Seed}
	_, _ = fmt.Fprintf(e.stdout, "%d bots are playing %s over encrypted UDP. Ctrl-C stops them.\n  Last seat: POST %s/join\n  Metrics:   %s/metrics\n",
		plan.Players, game.Name(), srv.URL(), srv.AdminURL())
	var report load.Report
	err = e.serve(srv, func(ctx context.Context) (err error) {
		report, err = load.Bots(ctx, srv.URL(), plan, nil)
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
