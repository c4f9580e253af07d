package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/wire/transport"
)

// GameServer binds the addresses of a process that hosts sessions for a fleet. Players reach it only through edges.
func GameServer(game *ecs.Game, config Config, hooks Hooks) (*Process, error) {
	config.UDP = cmp.Or(config.UDP, config.anyPort())
	return enlist(config, hooks, func(m member) error {
		s := &Server{Process: m.Process, game: game, hub: web.NewHub(web.Config{})}
		m.held = append(m.held, closerFunc(s.hub.Close))
		listener, url, err := m.listenToPeers()
		if err != nil {
			return err
		}
		if err = m.openStores(); err != nil {
			return err
		}
		if err = s.listenUDP(); err != nil {
			return err
		}
		gate := edge.NewGate(edge.Secret(m.secret.Derive(control.ForEdges)), s.socket)
		s.loop = newLoop(game, m.config, transport.Key(m.secret.Derive(control.ForJoinTokens)), gate, s.hub)
		s.loop.gate, s.loop.peers = gate, &m.peers
		if err = errors.Join(m.shareServices(s), s.police()); err != nil {
			return err
		}

		settings := fleet.AgentConfig{Process: s.describe(m.config.Region, m.config.SessionsPerProcess), Registry: m.registry}
		if err = identify(&settings.Process); err != nil {
			return err
		}
		settings.Process.URL, settings.Process.Paths = url, m.config.advertised(s.socket.Addr().String())
		m.tasks = append(m.tasks, s.play, func(ctx context.Context) error { return m.report(ctx, s, settings, listener) })
		return s.serveInspector(http.NewServeMux(), func(context.Context, metricsPage) {})
	})
}

// report speaks for a game server until ctx ends or the server is retired.
func (m member) report(ctx context.Context, s *Server, settings fleet.AgentConfig, listener net.Listener) (err error) {
	if m.config.Agones {
		agones := fleet.NewAgones()
		if settings.Process.Host, err = agones.Node(ctx); err == nil {
			err = agones.Ready(ctx)
		}
		if err != nil {
			return fmt.Errorf("agones: %w", err)
		}
		settings.OnBusy, settings.OnBeat = agones.Allocate, func(ctx context.Context) { _ = agones.Health(ctx) } // Agones acts on silence
		defer func() { _ = agones.Shutdown(context.WithoutCancel(ctx)) }()
	}
	agent := s.enrol(settings)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- m.serveHTTP(ctx, listener, fleet.Guard(m.peers.Credential, s.withOrders(agent.SuccessorHandler(s.loop, m.peers.Streams))))
	}()
	go func() {
		defer stop()
		for drain := m.hooks.Drain; ; drain = nil {
			select {
			case <-drain:
				s.loop.Drain()
			case <-agent.Retired():
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	m.config.Logger.Info("ready for sessions", "process", settings.Process.ID, "region", m.config.Region, "inspector", m.AdminURL())
	agent.Run(ctx)
	return cmp.Or(<-served, errFinished)
}

// describe returns what this process says of itself. A game's version is its schema's hash.
func (s *Server) describe(region string, slots int) fleet.Process {
	return fleet.Process{
		ID: strings.ToLower(rand.Text()[:12]), PID: os.Getpid(), Region: region, Slots: slots,
		Versions: map[string]string{s.game.Name(): fmt.Sprintf("%016x", s.game.Schema())},
	}
}

// identify adds this machine's name, and the digest and time of the program's file.
func identify(process *fleet.Process) error {
	path, pathErr := os.Executable()
	host, hostErr := os.Hostname()
	program, err := os.Open(path)
	if err = errors.Join(pathErr, hostErr, err); err != nil {
		return err
	}
	defer func() { _ = program.Close() }()
	info, err := program.Stat()
	if err != nil {
		return err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, program)
	process.Host, process.Built, process.Digest = host, info.ModTime().UTC(), hex.EncodeToString(digest.Sum(nil)[:8])
	return err
}
