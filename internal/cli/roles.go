package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/tickwire/tickwire/internal/cluster"
	"github.com/tickwire/tickwire/internal/server"
)

// run reads the configuration, and runs the role that listen makes of it.
func (f configFlags) run(e *env, hooks server.Hooks, listen func(server.Config) (*server.Process, error), notFromFile ...string) error {
	config, origins, err := f.read(e, hooks, server.Config{}, notFromFile...)
	if err != nil {
		return err
	}
	process, err := listen(config)
	if err != nil {
		return origins.Locate(err)
	}
	return cluster.Tied(e.ctx, process.Run)
}

// regional are the keys that a shared file sets for gateways and edges, and that a region's roles must each have their own of.
var regional = []string{"udp", "internal"}

// arguments returns the flags that choose the same game in another process.
func (f gameFlags) arguments(host hostFlags) []string {
	arguments := []string{"--game=" + f.Game, "--trace=" + f.Trace, "--seed=" + strconv.FormatUint(f.Seed, 10)}
	if host.LineOfSight {
		arguments = append(arguments, "--line-of-sight")
	}
	return arguments
}

type gatewayCommand struct {
	gameFlags
	hostFlags
	configFlags
}

func (c *gatewayCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	return c.run(e, c.chosen(e).Hooks, func(config server.Config) (*server.Process, error) {
		return server.Gateway(game, config, e.hooks(c.chosen(e), nil))
	})
}

type fleetCommand struct {
	gameFlags
	hostFlags
	configFlags
}

func (c *fleetCommand) Run(e *env) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if _, err = c.load(e, c.hostFlags); err != nil { // or every game server would fail alike
		return err
	}
	// A game server has the manager's file, variables and flags, but addresses of its own.
	command := append([]string{program, "gameserver", "--config=" + c.Config}, c.arguments(c.hostFlags)...)
	for _, flag := range e.flags {
		command = append(command, "--"+flag.Name+"="+flag.Value)
	}
	command = append(command, "--admin=127.0.0.1:0", "--internal=", "--udp=")
	return c.run(e, c.chosen(e).Hooks, func(config server.Config) (*server.Process, error) { return server.Fleet(config, command) }, regional...)
}

type gameServerCommand struct {
	gameFlags
	hostFlags
	configFlags
}

func (c *gameServerCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	unsignalled := *e
	unsignalled.ctx = context.WithoutCancel(e.ctx)
	hooks := c.chosen(e).Hooks
	hooks.Drain = e.ctx.Done()
	return c.run(&unsignalled, hooks, func(config server.Config) (*server.Process, error) { return server.GameServer(game, config, hooks) }, regional...)
}

type drainCommand struct {
	configFlags
	Name string `arg:"" optional:"" help:"A game server's id, or a machine's name for all of its. Without one, they are listed."`
}

func (c *drainCommand) Run(e *env) error {
	config, origins, err := c.read(e, e.games[0].Hooks, server.Config{})
	if err != nil {
		return err
	}
	return origins.Locate(server.Drain(e.ctx, config, c.Name, e.stdout))
}

type edgeCommand struct{ configFlags }

func (c *edgeCommand) Run(e *env) error { return c.run(e, e.games[0].Hooks, server.Edge) }

type secretsCommand struct {
	Dir string `arg:"" help:"The directory to write them to."`
}

func (c *secretsCommand) Run(e *env) error {
	if err := server.WriteSecrets(c.Dir); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(e.stdout, "%s holds:\n  %s  for gateways, fleet managers and game servers\n  %s     for edges\n  %s  the bearer token of your backend\n  %s     the bearer token of the admin API, unless admin_token is set\n",
		c.Dir, server.ClusterSecret, server.EdgeSecret, server.BackendSecret, server.AdminTokenFile)
	return nil
}

type clusterCommand struct {
	gameFlags
	hostFlags
	configFlags
}

func (c *clusterCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	config, origins, err := c.read(e, c.chosen(e).Hooks, server.Config{HTTP: "127.0.0.1:8080"})
	if err != nil {
		return err
	}
	if err = server.CheckCluster(game, config, c.chosen(e).Hooks, cluster.DefaultRegions); err != nil { // here, where the lines are known
		return origins.Locate(err)
	}
	plan := cluster.Plan{GameFlags: c.arguments(c.hostFlags), Config: config, Sections: c.chosen(e).Sections, HTTP: config.HTTP, Dir: config.Data}
	if plan.Program, err = os.Executable(); err != nil {
		return err
	}
	if plan.Dir == "" {
		if plan.Dir, err = os.MkdirTemp("", "tickwire-cluster"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(plan.Dir) }()
	}
	running, err := cluster.Start(e.ctx, plan)
	if err != nil {
		return err
	}
	defer running.Stop()
	table := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "PROCESS\tPID\tADDRESS\tADMIN")
	for _, m := range running.Members {
		_, _ = fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", m.Name, m.PID(), cmp.Or(m.UDP, m.URL), m.Admin)
	}
	_ = table.Flush()
	_, _ = fmt.Fprintf(e.stdout, "\nPlay or join at http://%s/. Logs are in %s. Ctrl-C stops the cluster.\n", plan.HTTP, plan.Dir)
	<-e.ctx.Done()
	return nil
}
