package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/web"
)

// routingTime is how long a player can go on pinning edges without a new join.
const routingTime = 24 * time.Hour

// member is a process that belongs to a cluster.
type member struct {
	*Process
	secret   control.Secret
	registry registry.Registry
	peers    fleet.Client
}

func enlist(config Config, hooks Hooks, parts func(member) error) (*Process, error) {
	return assemble(config, hooks, func(p *Process) error {
		if p.config.Redis == "" {
			return errors.New(`redis is not set; a cluster's roles need its registry, such as "redis://10.0.0.2:6379"`)
		}
		secret, err := p.config.secret()
		if err != nil {
			return err
		}
		redis, err := registry.OpenRedis(p.config.Redis)
		if err != nil {
			return fmt.Errorf("redis: %w", err)
		}
		p.held, p.ownToken = append(p.held, redis), secret.Derive(forAdmin).Hex()
		return parts(member{p, secret, redis, fleet.Client{Credential: secret.Derive(control.ForInternal).Hex(), Streams: secret.Derive(control.ForStreams), Registry: redis}})
	})
}

// Gateway binds the addresses of a cluster's gateway, which also matches players and serves the game's page.
func Gateway(game *ecs.Game, config Config, hooks Hooks) (*Process, error) {
	config.Internal = cmp.Or(config.Internal, "127.0.0.1:8081")
	return enlist(config, hooks, func(m member) error {
		placement, err := m.placement(game, m.registry, m.peers)
		if err != nil {
			return err
		}
		placer, err := control.NewPlacer(placement)
		if err != nil {
			return err
		}
		if err = errors.Join(m.listenPublic(), m.openDatabase()); err != nil {
			return err
		}
		if err = m.openOversight(); err != nil {
			return err
		}
		joins, tunnels := metrics.NewSet(), edge.Secret(m.secret.Derive(control.ForEdges))
		front, err := m.gateway(m.secret, gateway.Config{
			Placer: placer, Registry: m.registry, Processes: m.peers, Metrics: joins,
			Teleports:     m.db, // even if this build has none: the game servers' may
			RoutingTicket: func(handle string) []byte { return edge.Ticket(tunnels, handle, time.Now().Add(routingTime)) },
		})
		if err != nil {
			return err
		}
		public := http.NewServeMux()
		front.Route(public)
		public.HandleFunc("GET /healthz", front.Health)
		m.routeSite(public, game, m.anyEdge)
		routes, err := withRoutes(public, hooks.Routes)
		if err != nil {
			return err
		}
		m.serve(m.public, routes)
		m.deliverOutbox(game)
		m.background(placer.Run, func(context.Context) { m.config.Logger.Info("serving joins", "http", m.URL()) })
		operators := http.NewServeMux()
		m.routeAdminAPI(operators, m.registry, m.servers())
		return errors.Join(m.serveInternal(game, m.secret, front), m.serveAdmin(operators, func(_ context.Context, page metricsPage) { page.joins(joins) }))
	})
}

// anyEdge is where a gateway's page may connect: edges come and go while it is open.
func (p *Process) anyEdge(r *http.Request) string {
	if p.scheme() == "https" || !web.IsLoopback(hostname(r)) {
		return "https: wss:"
	}
	return "https: wss: http: ws:"
}

// Fleet binds the addresses of a region's manager. It starts game servers with a command, unless Agones does.
func Fleet(config Config, command []string) (*Process, error) {
	return enlist(config, Hooks{}, func(m member) error {
		listener, url, err := m.listenToPeers()
		if err != nil {
			return err
		}
		if err = m.openStores(); err != nil {
			return err
		}
		c := m.config
		settings := fleet.ManagerConfig{
			Region: c.Region, Registry: m.registry, Processes: m.peers, URL: url, Pool: c.Pool, Logger: c.Logger,
			Failover: &fleet.Failover{DB: m.db, Checkpoints: m.checkpoints, Restore: m.peers.Restore, Exited: fleet.Refuses},
		}
		if !c.Agones {
			settings.Provider = &fleet.Supervisor{Command: command, Slots: c.SessionsPerProcess, Max: c.MaxProcesses, Output: os.Stderr, Logger: c.Logger}
		}
		manager, mux := fleet.NewManager(settings), http.NewServeMux()
		mux.Handle("/", fleet.Guard(m.peers.Credential, manager.Handler()))
		if c.Agones { // which can send no credential; the answer is only a count, and changes nothing
			mux.Handle("/autoscale", manager.Autoscaler(c.SessionsPerProcess))
		}
		m.serve(listener, mux)
		m.background(manager.Run)
		return m.serveAdmin(http.NewServeMux(), func(_ context.Context, page metricsPage) { page.fleet(c.Region, manager.Stats(), manager.Wanted()) })
	})
}

// listenToPeers binds the internal address of a role that belongs to one region, and returns the URL by which others reach it.
func (m member) listenToPeers() (_ net.Listener, url string, err error) {
	if err := m.config.checkRegion(); err != nil {
		return nil, "", err
	}
	listener, err := m.listen("internal", cmp.Or(m.config.Internal, m.config.anyPort()))
	if err != nil {
		return nil, "", err
	}
	if listener.Addr().(*net.TCPAddr).IP.IsUnspecified() && len(m.config.Advertise) == 0 {
		return nil, "", errors.New("internal listens on all addresses, so advertise must name the host by which other roles reach this one")
	}
	return listener, "http://" + m.config.advertised(listener.Addr().String())[0], nil
}

func (c Config) checkRegion() error {
	if slices.ContainsFunc(c.Regions, func(r control.Region) bool { return r.Name == c.Region }) {
		return nil
	}
	var names []string
	for _, region := range c.Regions {
		names = append(names, region.Name)
	}
	return fmt.Errorf("--region is %q; it must be one of the configuration's: %s", c.Region, strings.Join(names, ", "))
}

// anyPort is a free port that the other roles can reach.
func (c Config) anyPort() string {
	if len(c.Advertise) == 0 {
		return "127.0.0.1:0"
	}
	return ":0"
}

// advertised returns a bound address as other roles must dial it, once for each path.
func (c Config) advertised(bound string) (addrs []string) {
	_, port, _ := net.SplitHostPort(bound)
	for _, host := range c.Advertise {
		addrs = append(addrs, net.JoinHostPort(host, port))
	}
	if addrs == nil {
		return []string{bound}
	}
	return addrs
}
