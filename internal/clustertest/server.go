package clustertest

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

// server is a game server that only edges can reach.
type server struct {
	game     *ecs.Game
	socket   *netio.Server
	gate     *edge.Gate
	host     *session.Host
	sessions map[string]*session.Session
	// orders are run by the tick, which owns the host and the socket.
	orders  chan func(now time.Duration)
	stopped context.Context
}

func newServer(t *testing.T, game *ecs.Game) *server {
	socket, err := netio.Listen(anyPort, netio.Config{Logger: quiet})
	require.NoError(t, err)
	gate := edge.NewGate(secret, socket)
	return &server{
		stopped: t.Context(), game: game, socket: socket, gate: gate, orders: make(chan func(time.Duration)), sessions: map[string]*session.Session{},
		host: session.NewHost(session.Config{Key: tokenKey, Out: gate, Logger: quiet}),
	}
}

func (s *server) run(ctx context.Context) {
	_ = s.socket.Run(ctx, s)
	_ = s.socket.Close()
}

func (s *server) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	s.gate.Receive(arrived, from, datagram, func(flow netip.AddrPort, packet []byte) { s.host.Receive(arrived, flow, packet) })
}

func (s *server) Tick(now time.Duration) {
	select {
	case order := <-s.orders:
		order(now)
	default:
	}
	s.host.Tick(now)
	s.gate.Update(now)
}

func (s *server) do(ctx context.Context, order func(now time.Duration) error) error {
	done := make(chan error, 1)
	select {
	case s.orders <- func(now time.Duration) { done <- order(now) }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	case <-s.stopped.Done():
		return s.stopped.Err()
	}
}

func (s *server) Open(ctx context.Context, spec control.Spec) error {
	return s.do(ctx, func(time.Duration) error {
		opened, err := s.host.Open(spec.ID, s.game, ecs.Settings{})
		if err == nil {
			s.sessions[spec.ID] = opened
		}
		return err
	})
}

func (s *server) Census(ctx context.Context) (map[string]session.Census, error) {
	census := map[string]session.Census{}
	return census, s.do(ctx, func(time.Duration) error {
		for id, open := range s.sessions {
			census[id] = open.Census()
		}
		return nil
	})
}

func (s *server) End(ctx context.Context, id string) error {
	return s.do(ctx, func(now time.Duration) error {
		s.sessions[id].End(now, transport.SessionEnded)
		delete(s.sessions, id)
		return nil
	})
}

func (s *server) Evict(ctx context.Context, id, player string) error {
	return s.do(ctx, func(now time.Duration) error {
		s.sessions[id].Evict(now, player, time.Duration(time.Now().Add(control.ReservationTime).UnixNano()))
		return nil
	})
}
