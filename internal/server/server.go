// Package server wires sessions, placement and edges to sockets, clocks and
// HTTP: all in one process, or as one role of a cluster.
package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/systems/teleport"
	"github.com/tickwire/tickwire/wire/transport"
)

// Server is a process that hosts sessions.
type Server struct {
	*Process
	game         *ecs.Game
	socket       *netio.Server
	hub          *web.Hub
	webTransport *web.Port // nil if off
	loop         *loop
}

// Listen binds the addresses of the whole system in one process. Run must follow, and releases them.
func Listen(game *ecs.Game, config Config) (*Server, error) { return ListenWith(game, config, Hooks{}) }

// ListenWith is [Listen] with what a program adds.
func ListenWith(game *ecs.Game, config Config, hooks Hooks) (*Server, error) {
	s := &Server{game: game}
	_, err := assemble(config, hooks, func(p *Process) error {
		s.Process = p
		return s.standAlone()
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Seats returns the most players in a session.
func (s *Server) Seats() int { return s.config.Seats }

// standAlone puts the parts of a cluster around an embedded registry.
func (s *Server) standAlone() (err error) {
	data, err := s.openData()
	if err != nil {
		return err
	}
	secret := data.secret
	if s.config.SecretFile != "" || s.config.Internal != "" {
		if secret, err = s.config.secret(); err != nil {
			return err
		}
	}
	if err = s.openStores(); err != nil {
		return err
	}
	if err = s.listenPublic(); err != nil {
		return err
	}
	if err = s.listenUDP(); err != nil {
		return err
	}
	if err = s.listenWeb(); err != nil {
		return err
	}
	s.loop = newLoop(s.game, s.config, transport.Key(secret.Derive(control.ForJoinTokens)), &router{s.socket, s.hub}, s.hub)
	if err = errors.Join(s.police(), s.keepAdminToken(data.path)); err != nil {
		return err
	}

	embedded, log, joins := registry.NewMemory(time.Now), s.config.Logger, metrics.NewSet()
	self := s.describe(localRegion, s.config.MaxSessions)
	self.ID = data.holder() + self.ID
	agent := s.enrol(fleet.AgentConfig{Process: self, Registry: embedded})
	manager := fleet.NewManager(fleet.ManagerConfig{Region: localRegion, Registry: embedded, Processes: agent, Logger: log})
	placer, err := s.placerAlone(s.game, embedded, manager)
	if err != nil {
		return err
	}
	if err = s.offerServices(placer); err != nil {
		return err
	}
	door := gateway.Config{Placer: placer, Registry: embedded, Processes: agent, Direct: s.edge, Metrics: joins}
	if teleport.Declared(s.game) {
		door.Teleports = s.db
	}
	front, err := s.gateway(secret, door)
	if err != nil {
		return err
	}
	if s.config.Internal != "" {
		if err = s.serveInternal(s.game, secret, front); err != nil {
			return err
		}
	}
	public := http.NewServeMux()
	front.Route(public)
	public.HandleFunc("GET "+playPath, s.hub.ServeWebSocket)
	public.HandleFunc("GET /healthz", health(s.ticking))
	s.routeSite(public, s.game, s.playSource)
	routes, err := withRoutes(public, s.hooks.Routes)
	if err != nil {
		return err
	}

	s.background(agent.Run, manager.Run, placer.Run, data.mark)
	s.tasks = append(s.tasks, s.play, func(ctx context.Context) error {
		if err := s.loop.bringBack(ctx, data); err != nil && ctx.Err() == nil {
			return fmt.Errorf("database: %w", err)
		}
		// The first join must find room, and the first resume its seat.
		agent.Beat(ctx)
		manager.Step(ctx)
		log.Info("serving", "game", s.game.Name(), "http", s.URL(), "udp", s.socket.Addr().String(), "metrics", s.AdminURL()+"/metrics")
		s.ready(ctx)
		return s.serveHTTP(ctx, s.public, routes)
	})
	operators := http.NewServeMux()
	s.routeAdminAPI(operators, embedded, ownServer{s})
	return s.serveInspector(operators, func(_ context.Context, page metricsPage) { page.joins(joins) })
}

// ready tells the program the addresses, on a goroutine of its own, so that it may call them.
func (s *Server) ready(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	bound := config.Addresses{URL: s.URL(), AdminURL: s.AdminURL(), UDP: s.socket.Addr()}
	if s.internal != nil {
		bound.InternalURL = "http://" + s.internal.Addr().String()
	}
	for _, tell := range s.hooks.OnReady {
		go tell(bound)
	}
}

func (s *Server) listenUDP() (err error) {
	if s.socket, err = netio.Listen(s.config.UDP, netio.Config{TickRate: s.game.Rates().Simulate, Logger: s.config.Logger}); err != nil {
		return fmt.Errorf("udp: %w", err)
	}
	s.held = append(s.held, s.socket)
	return nil
}

// enrol gives the loop its stores, and an agent to speak for it.
func (s *Server) enrol(settings fleet.AgentConfig) *fleet.Agent {
	settings.Host, settings.Logger = s.loop, s.config.Logger
	s.deliverOutbox(s.game)
	l := s.loop
	l.db, l.checkpoints, l.registry, l.self, l.agent = s.db, s.checkpoints, settings.Registry, settings.Process, fleet.NewAgent(settings)
	return l.agent
}

// play ticks until ctx ends, then stores every session and tells its players to resume.
func (s *Server) play(ctx context.Context) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go s.loop.watch(watching, s.config.Logger, func() { close(s.hung) })
	s.loop.keepers.Go(func() { s.loop.fence(watching) })
	err := s.socket.Run(ctx, s.loop)
	stop()
	s.config.Logger.Info("shutting down", "players", s.loop.totals().Players)
	s.loop.stop(netio.Now())
	_ = s.socket.Close() // sends the farewells, without waiting for HTTP to end
	s.hub.Close()
	s.loop.awaitKeepers()
	return err
}

// ticking returns nil only if the loop answers, so that a stuck tick shows.
func (s *Server) ticking(ctx context.Context) error {
	_, err := s.Status(ctx)
	return err
}
