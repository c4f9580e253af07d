// Package cluster runs every role as a real process on this machine, to try a cluster out.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
)

const (
	startTime = 30 * time.Second
	stopTime  = 5 * time.Second
	anyPort   = "127.0.0.1:0"
	gateways  = 2
	// edgesPerRegion leaves a player somewhere near to go when an edge dies.
	edgesPerRegion = 2
)

// DefaultRegions are for a configuration that lists none.
var DefaultRegions = []control.Region{{Name: "us-east", Latitude: 39, Longitude: -77}, {Name: "eu-west", Latitude: 53, Longitude: -6}}

// Plan says what to start.
type Plan struct {
	// Program is a game's binary, and GameFlags choose its game.
	Program   string
	GameFlags []string
	// Config is shared by all roles. Its addresses, registry and secret are replaced.
	Config   server.Config
	Sections []settings.Section
	// HTTP is the first gateway's address; by default, a free port.
	HTTP string
	// Dir takes the configuration, the secrets, a log for each process, and the stores unless Config names others.
	Dir string
}

// Member is one process of a cluster.
type Member struct {
	Name string
	// URL is a gateway's or an edge's public address, UDP an edge's, and Admin that of the metrics.
	URL, UDP, Admin string

	command []string
	log     string
	process *exec.Cmd
	exited  chan struct{}
}

// Cluster is Redis, two gateways, and in each region a fleet manager, its game servers and two edges.
type Cluster struct {
	Members []*Member
	// ConfigFile is what the roles read.
	ConfigFile string
	lock       io.Closer
	lifeline   *lifeline
	// environ has no key of the configuration, since it would go over the file.
	environ []string
}

// Start returns once players can join in every region. [Cluster.Stop] must follow.
func Start(ctx context.Context, plan Plan) (_ *Cluster, err error) {
	c := &Cluster{environ: settings.Of(&plan.Config, plan.Sections...).Without(os.Environ())}
	if c.lock, err = server.LockData(plan.Dir); err != nil {
		return nil, err
	}
	if c.lifeline, err = newLifeline(); err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	if err = c.lay(plan); err != nil {
		return nil, err
	}
	for _, m := range c.Members {
		if err = c.Revive(m); err != nil {
			return nil, err
		}
	}
	return c, c.await(ctx)
}

// lay writes the configuration and the secrets, and gives each member its command.
func (c *Cluster) lay(plan Plan) error {
	redis, err := exec.LookPath("redis-server")
	if err != nil {
		return errors.New("a cluster needs redis-server on the PATH; serve runs everything in one process, with nothing to install")
	}
	if err = server.WriteSecrets(plan.Dir); err != nil {
		return err
	}
	var ports ports
	defer ports.release()
	config, file := plan.Config, filepath.Join(plan.Dir, "cluster.toml")
	config.HTTP, config.UDP, config.Admin, config.Internal, config.WebTransport, config.Gateways = "", "", "", "", "", nil
	config.RecordDir = cmp.Or(config.RecordDir, filepath.Join(plan.Dir, "replays"))
	config.AuditDir = cmp.Or(config.AuditDir, filepath.Join(plan.Dir, "audit"))
	config.TLSCert, config.TLSKey, config.AdminToken, config.Data = "", "", "", ""
	config.Database = cmp.Or(config.Database, filepath.Join(plan.Dir, server.DatabaseFile))
	config.Checkpoints = cmp.Or(config.Checkpoints, filepath.Join(plan.Dir, server.CheckpointsDir))
	if len(config.Regions) == 0 {
		config.Regions = DefaultRegions
	}
	add := func(m Member, arguments ...string) {
		m.Admin, m.log = ports.tcp(), filepath.Join(plan.Dir, m.Name+".log")
		m.command = append([]string{plan.Program}, append(arguments, "--config", file, "--admin", m.Admin)...)
		m.Admin = "http://" + m.Admin
		c.Members = append(c.Members, &m)
	}

	// Other users of this machine can reach the port, and could read the password from a command line.
	host, port, _ := net.SplitHostPort(ports.tcp())
	password, redisFile := control.NewSecret().Hex(), filepath.Join(plan.Dir, "redis.conf")
	config.Redis, config.SecretFile = "redis://:"+password+"@"+host+":"+port, filepath.Join(plan.Dir, server.ClusterSecret)
	c.Members = []*Member{{Name: "redis", command: []string{redis, redisFile}, log: filepath.Join(plan.Dir, "redis.log")}}
	for i := range gateways {
		public, internal := ports.tcp(), ports.tcp()
		if i == 0 && plan.HTTP != "" {
			public = plan.HTTP
		}
		config.Gateways, config.Origins = append(config.Gateways, "http://"+internal), append(slices.Clip(config.Origins), "http://"+public)
		add(Member{Name: fmt.Sprint("gateway-", i+1), URL: "http://" + public}, append([]string{"gateway", "--http", public, "--internal", internal}, plan.GameFlags...)...)
	}
	for _, region := range config.Regions {
		if err = control.CheckName("region", region.Name); err != nil {
			return err
		}
		add(Member{Name: "fleet-" + region.Name}, append([]string{"fleet", "--region", region.Name}, plan.GameFlags...)...)
		for i := range edgesPerRegion {
			public, udp := ports.tcp(), ports.udp()
			add(Member{Name: fmt.Sprint("edge-", region.Name, "-", i+1), URL: "http://" + public, UDP: udp},
				"edge", "--region", region.Name, "--http", public, "--udp", udp, "--secret-file", filepath.Join(plan.Dir, server.EdgeSecret))
		}
	}
	c.ConfigFile = file
	text, err := settings.Of(&config, plan.Sections...).Marshal()
	return errors.Join(err, ports.err, os.WriteFile(file, text, 0o600),
		os.WriteFile(redisFile, fmt.Appendf(nil, "bind %s\nport %s\nrequirepass %s\nsave \"\"\n", host, port, password), 0o600))
}

// Member returns the member of a name, or nil.
func (c *Cluster) Member(name string) *Member {
	if at := slices.IndexFunc(c.Members, func(m *Member) bool { return m.Name == name }); at >= 0 {
		return c.Members[at]
	}
	return nil
}

// Revive starts a member that is not running, on the same addresses as before.
func (c *Cluster) Revive(m *Member) error {
	log, err := os.OpenFile(m.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the process has its own
	process, exited := exec.Command(m.command[0], m.command[1:]...), make(chan struct{})
	process.Stdout, process.Stderr, process.Env = log, log, append(slices.Clip(c.environ), c.lifeline.env())
	if err = process.Start(); err != nil {
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	m.process, m.exited = process, exited
	go func() {
		_ = process.Wait() // its log says why
		close(exited)
	}()
	return nil
}

// PID returns the id of the member's process.
func (m *Member) PID() int { return m.process.Process.Pid }

// Kill ends the member's process with no warning, and waits for it.
func (m *Member) Kill() {
	if m.process != nil {
		_ = m.process.Process.Kill() // fails only if it has ended
		<-m.exited
	}
}

// Stop ends every process, those that the fleet managers started too.
func (c *Cluster) Stop() {
	c.lifeline.cut(stopTime)
	var all sync.WaitGroup
	for _, m := range c.Members {
		all.Go(m.Kill)
	}
	all.Wait()
	_ = c.lock.Close() // it ends with this process anyway
}

// await waits for every member to be of use, and fails with the log of one that exits.
func (c *Cluster) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for waiting := slices.Clone(c.Members); ; time.Sleep(100 * time.Millisecond) {
		for _, m := range c.Members {
			select {
			case <-m.exited:
				log, _ := os.ReadFile(m.log)
				return fmt.Errorf("%s exited: %s", m.Name, log)
			default:
			}
		}
		if waiting = slices.DeleteFunc(waiting, func(m *Member) bool { return m.ready(ctx) }); len(waiting) == 0 {
			return nil
		}
		if ctx.Err() != nil {
			log, _ := os.ReadFile(waiting[0].log)
			return fmt.Errorf("%s is not ready: %w\n%s", waiting[0].Name, ctx.Err(), log)
		}
	}
}

func (m *Member) ready(ctx context.Context) bool {
	switch {
	case m.URL != "":
		_, healthy := get(ctx, m.URL+"/healthz")
		return healthy
	case m.Admin != "":
		page, _ := get(ctx, m.Admin+"/metrics")
		return someWarm.Match(page)
	}
	return true // no gateway is healthy without Redis
}

var someWarm = regexp.MustCompile(`(?m)^tickwire_fleet_warm_sessions\S* [1-9]`)

func get(ctx context.Context, url string) (body []byte, ok bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, false
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, false
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	return body, err == nil && response.StatusCode == http.StatusOK
}
