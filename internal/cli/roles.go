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

// roleFlags go over the configuration file that a cluster's roles share.
type roleFlags struct {
	Config     string `placeholder:"FILE" help:"The cluster's TOML configuration file."`
	Admin      string `placeholder:"ADDR" help:"The address for /metrics (default: 127.0.0.1:9090)."`
	SecretFile string `placeholder:"FILE" help:"The cluster's secret; for an edge, the edges'."`
}

func (f roleFlags) config(e *env) (server.Config, error) {
	config, err := serverFlags{Config: f.Config, Admin: f.Admin}.config(e, "")
	config.SecretFile = cmp.Or(f.SecretFile, config.SecretFile)
	return config, err
}

// run reads the configuration, and runs the role that listen makes of it.
func (f roleFlags) run(e *env, listen func(server.Config) (*server.Process, error)) error {
	config, err := f.config(e)
	if err != nil {
		return err
	}
	process, err := listen(config)
	if err != nil {
		return err
	}
	return cluster.Tied(e.ctx, process.Run)
}

// regionalFlags are for the roles that run sessions.
type regionalFlags struct {
	Region    string   `placeholder:"NAME" help:"The region, one of the configuration's."`
	Internal  string   `placeholder:"ADDR" help:"The address for other roles (default: a free port)."`
	Advertise []string `placeholder:"HOST" help:"The host by which other roles reach this one (default: loopback). A second is a second path from edges."`
	Agones    bool     `help:"Take game servers from Agones."`
}

func (f regionalFlags) over(c server.Config) server.Config {
	c.Region, c.Internal, c.Advertise, c.Agones = f.Region, f.Internal, f.Advertise, f.Agones
	return c
}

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
	roleFlags
	HTTP     string `name:"http" placeholder:"ADDR" help:"The address for the page and joins (default: 127.0.0.1:8080)."`
	Internal string `placeholder:"ADDR" help:"The address for backends and edges (default: 127.0.0.1:8081)."`
}

func (c *gatewayCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	return c.run(e, func(config server.Config) (*server.Process, error) {
		config.HTTP, config.Internal = cmp.Or(c.HTTP, config.HTTP), cmp.Or(c.Internal, config.Internal)
		config.Site, config.Matchers, config.Outbox = e.site(c.chosen(e), nil), c.chosen(e).Matchers, c.chosen(e).Outbox
		return server.Gateway(game, config)
	})
}

type fleetCommand struct {
	gameFlags
	hostFlags
	roleFlags
	regionalFlags
}

func (c *fleetCommand) Run(e *env) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if _, err = c.load(e, c.hostFlags); err != nil { // or every game server would fail alike
		return err
	}
	command := append([]string{
		program, "gameserver", "--config=" + c.Config, "--secret-file=" + c.SecretFile, "--region=" + c.Region, "--admin=127.0.0.1:0",
	}, c.arguments(c.hostFlags)...)
	for _, host := range c.Advertise {
		command = append(command, "--advertise="+host)
	}
	return c.run(e, func(config server.Config) (*server.Process, error) { return server.Fleet(c.over(config), command) })
}

type gameServerCommand struct {
	gameFlags
	hostFlags
	roleFlags
	regionalFlags
	UDP string `name:"udp" placeholder:"ADDR" help:"The address for edges' tunnels (default: a free port)."`
}

func (c *gameServerCommand) Run(e *env) error {
	game, err := c.load(e, c.hostFlags)
	if err != nil {
		return err
	}
	unsignalled := *e
	unsignalled.ctx = context.WithoutCancel(e.ctx)
	return c.run(&unsignalled, func(config server.Config) (*server.Process, error) {
		config.UDP, config.Drain = c.UDP, e.ctx.Done()
		config.Outbox = c.chosen(e).Outbox
		return server.GameServer(game, c.over(config))
	})
}

type drainCommand struct {
	Config     string `required:"" placeholder:"FILE" help:"The cluster's TOML configuration file."`
	SecretFile string `placeholder:"FILE" help:"The cluster's secret."`
	Name       string `arg:"" optional:"" help:"A game server's id, or a machine's name for all of its. Without one, they are listed."`
}

func (c *drainCommand) Run(e *env) error {
	config, err := roleFlags{Config: c.Config, SecretFile: c.SecretFile}.config(e)
	if err != nil {
		return err
	}
	return server.Drain(e.ctx, config, c.Name, e.stdout)
}

type edgeCommand struct {
	roleFlags
	Region  string   `placeholder:"NAME" help:"The region that this edge is nearest to."`
	HTTP    string   `name:"http" placeholder:"ADDR" help:"The address for WebSocket and the beacon (default: 127.0.0.1:8080)."`
	UDP     string   `name:"udp" placeholder:"ADDR" help:"The address for play (default: 127.0.0.1:7777)."`
	Public  string   `placeholder:"HOST" help:"The host by which players reach this edge."`
	Gateway []string `placeholder:"URL" help:"A gateway's internal address; give several for failover."`
}

func (c *edgeCommand) Run(e *env) error {
	return c.run(e, func(config server.Config) (*server.Process, error) {
		config.HTTP, config.UDP, config.Region, config.PublicHost = cmp.Or(c.HTTP, config.HTTP), cmp.Or(c.UDP, config.UDP), c.Region, c.Public
		if len(c.Gateway) > 0 {
			config.Gateways = c.Gateway
		}
		return server.Edge(config)
	})
}

type secretsCommand struct {
	Dir string `arg:"" help:"The directory to write them to."`
}

func (c *secretsCommand) Run(e *env) error {
	if err := server.WriteSecrets(c.Dir); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(e.stdout, "%s holds:\n  %s  for gateways, fleet managers and game servers\n  %s     for edges\n  %s  the bearer token of your backend\n",
		c.Dir, server.ClusterSecret, server.EdgeSecret, server.BackendSecret)
	return nil
}

type clusterCommand struct {
	gameFlags
	hostFlags
	Config string `placeholder:"FILE" help:"A TOML configuration file, for experiences, regions, identity and the pool."`
	HTTP   string `name:"http" default:"127.0.0.1:8080" placeholder:"ADDR" help:"The first gateway's address (default: 127.0.0.1:8080)."`
	Data   string `placeholder:"DIR" help:"The directory for logs, secrets, checkpoints and the database (default: a temporary one)."`
}

func (c *clusterCommand) Run(e *env) (err error) {
	plan := cluster.Plan{GameFlags: c.arguments(c.hostFlags), HTTP: c.HTTP, Dir: c.Data}
	if plan.Config, err = (serverFlags{Config: c.Config}).config(e, ""); err != nil {
		return err
	}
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
	_, _ = fmt.Fprintf(e.stdout, "\nPlay or join at http://%s/. Logs are in %s. Ctrl-C stops the cluster.\n", c.HTTP, plan.Dir)
	<-e.ctx.Done()
	return nil
}
