package server

import (
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/bus"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/control/worker"
	"github.com/tickwire/tickwire/systems/leaderboard"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/teleport"
	"github.com/tickwire/tickwire/systems/topic"
	"github.com/tickwire/tickwire/systems/work"
)

// services are what a process's sessions reach outside their ticks.
type services struct {
	workers []work.Function
	bus     *bus.Bus
	placer  *control.Placer // finds seats for teleports
}

// offerServices equips the loop of a server that stands alone.
func (s *Server) offerServices(placer *control.Placer) error {
	for _, function := range s.hooks.Workers {
		if err := function.Check(s.game); err != nil {
			return err
		}
	}
	s.loop.services = services{s.hooks.Workers, bus.New(s.loop.metrics), placer}
	return nil
}

// shareServices is offerServices for a game server of a fleet.
func (m member) shareServices(s *Server) error {
	var placer *control.Placer
	if teleport.Declared(s.game) {
		config, err := m.placement(s.game, m.registry, m.peers)
		if err != nil {
			return err
		}
		if placer, err = control.NewPlacer(config); err != nil {
			return err
		}
	}
	if err := s.offerServices(placer); err != nil || !topic.Declared(s.game) {
		return err
	}
	client, err := registry.Connect(m.config.Redis)
	if err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	m.held = append(m.held, client)
	m.background(s.loop.services.bus.Bridge(client, s.game.Name(), m.config.Logger))
	return nil
}

// outside is one room's use of the services. Each part is nil unless the game needs it.
type outside struct {
	runner     *worker.Runner
	port       *bus.Port
	departures *departures
}

func (l *loop) openOutside(r *room, books durable.Books) (o outside) {
	if teleport.Declared(l.game) {
		o.departures = l.newDepartures(r, books.Departed)
	}
	if work.Declared(l.game) {
		o.runner = worker.New(r.Session, worker.Config{
			Functions: l.services.workers, Logger: r.Log(), Metrics: l.metrics,
			Own: []work.Function{work.FunctionOf(o.departures.teleport), work.FunctionOf(l.standingsFor(r))},
		})
	}
	if topic.Declared(l.game) {
		o.port = l.services.bus.Attach(r.Session)
	}
	return o
}

// tickOutside hands a match what has come for it, and reports whether its session survived the handlers.
func (r *room) tickOutside() bool {
	if _, over := r.World().Ended(); !over && r.outside.runner != nil {
		r.outside.runner.Tick()
	}
	if _, over := r.World().Ended(); !over && r.outside.port != nil {
		r.outside.port.Tick()
	}
	ended, _ := r.Ended()
	return !ended
}

func (o outside) close() {
	if o.runner != nil {
		o.runner.Close()
	}
	if o.port != nil {
		o.port.Close()
	}
}

func (l *loop) standingsFor(r *room) func(context.Context, string, leaderboard.StandingsQuery) (leaderboard.Standings, error) {
	return func(ctx context.Context, _ string, query leaderboard.StandingsQuery) (leaderboard.Standings, error) {
		if err := l.flush(ctx, r, func() bool { return len(progress.Of(r.World()).Outbox) > 0 }); err != nil {
			return leaderboard.Standings{}, err
		}
		return l.db.Standings(ctx, l.game.Name(), query)
	}
}

// flush waits for a room's next checkpoint and commit, if the loop finds that one is needed.
func (l *loop) flush(ctx context.Context, r *room, needed func() bool) error {
	flushed, err := ask(ctx, l, func(time.Duration) <-chan struct{} {
		if !needed() {
			return nil
		}
		return r.accounts.clerk.Flush()
	})
	if flushed == nil {
		return err
	}
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
