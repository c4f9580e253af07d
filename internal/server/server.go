// Package server wires a session host to a socket, a clock and HTTP.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	httpTimeout   = 10 * time.Second
	shutdownGrace = 2 * time.Second
)

// Server is the whole system in one process.
type Server struct {
	config        Config
	game          *ecs.Game
	key           transport.Key
	socket        *netio.Server
	hub           *web.Hub
	webTransport  *web.Port // nil if off
	certificates  web.Certificates
	public, admin net.Listener
	loop          *loop
}

// Listen binds all of a server's addresses. [Server.Run] must follow, and releases them.
func Listen(game *ecs.Game, config Config) (s *Server, err error) {
	if config, err = config.withDefaults(); err != nil {
		return nil, err
	}
	if err = checkAdmin(config); err != nil {
		return nil, err
	}
	if config.Data != "" {
		if err := os.MkdirAll(config.Data, 0o700); err != nil {
			return nil, fmt.Errorf("data: %w", err)
		}
	}
	s = &Server{config: config, game: game}
	_, _ = rand.Read(s.key[:]) // cannot fail
	if s.public, err = net.Listen("tcp", config.HTTP); err != nil {
		return nil, fmt.Errorf("http: %w", err)
	}
	if s.admin, err = net.Listen("tcp", config.Admin); err != nil {
		return nil, errors.Join(fmt.Errorf("admin: %w", err), s.public.Close())
	}
	if s.socket, err = netio.Listen(config.UDP, netio.Config{TickRate: game.Rates().Simulate, Logger: config.Logger}); err != nil {
		return nil, errors.Join(fmt.Errorf("udp: %w", err), s.public.Close(), s.admin.Close())
	}
	if err = s.listenWeb(); err != nil {
		return nil, errors.Join(err, s.public.Close(), s.admin.Close(), s.socket.Close())
	}
	s.loop = newLoop(game, config, s.key, &router{s.socket, s.hub})
	return s, nil
}

// URL returns the base URL for joins.
func (s *Server) URL() string { return s.scheme() + "://" + s.public.Addr().String() }

// Seats returns the most players in a session.
func (s *Server) Seats() int { return s.config.Seats }

// AdminURL returns the base URL of the admin address.
func (s *Server) AdminURL() string { return "http://" + s.admin.Addr().String() }

// Run serves until ctx ends, then tells every player that the server is shutting down.
func (s *Server) Run(ctx context.Context) error {
	s.config.Logger.Info("serving", "game", s.game.Name(), "http", s.URL(), "udp", s.socket.Addr().String(), "metrics", s.AdminURL()+"/metrics")
	if !s.config.AllowGuests && !s.onLoopback() {
		s.config.Logger.Warn("nobody can join: http is not a loopback address, and the configuration does not set allow_guests")
	}
	public := http.NewServeMux()
	public.HandleFunc("POST /join", s.join)
	public.HandleFunc("GET "+playPath, s.hub.ServeWebSocket)
	public.HandleFunc("GET /healthz", s.health)
	s.routeSite(public)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.serveHTTP(ctx, s.public, public) })
	group.Go(func() error { return s.serveHTTP(ctx, s.admin, s.adminHandler()) })
	group.Go(func() error {
		s.loop.watch(ctx, s.config.Logger)
		return nil
	})
	group.Go(func() error {
		err := s.socket.Run(ctx, s.loop)
		s.config.Logger.Info("shutting down", "players", s.loop.lobby.totals().Players)
		s.loop.stop(netio.Now())
		return errors.Join(err, s.socket.Close(), s.closeWeb())
	})
	return group.Wait()
}

// health answers only if the loop does, so that a stuck tick shows.
func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	if _, err := s.Status(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: httpTimeout, IdleTimeout: time.Minute}
	server.ErrorLog = slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
