package session

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
)

// Log returns a logger whose lines carry the session's id and its tick. Any goroutine may use it.
func (s *Session) Log() *slog.Logger { return s.log }

// stamped is a handler that puts the present tick before a line's own attributes.
type stamped struct {
	slog.Handler
	tick *atomic.Uint64
	// derive repeats the calls of WithAttrs and WithGroup, which must come after the tick.
	derive func(slog.Handler) slog.Handler
}

func newLog(host *slog.Logger, id string, tick *atomic.Uint64) *slog.Logger {
	return slog.New(stamped{host.With("session", id).Handler(), tick, func(h slog.Handler) slog.Handler { return h }})
}

// Handle implements [slog.Handler].
func (s stamped) Handle(ctx context.Context, record slog.Record) error {
	return s.derive(s.Handler.WithAttrs([]slog.Attr{slog.Uint64("tick", s.tick.Load())})).Handle(ctx, record)
}

// WithAttrs implements [slog.Handler].
func (s stamped) WithAttrs(attrs []slog.Attr) slog.Handler {
	return stamped{s.Handler, s.tick, func(h slog.Handler) slog.Handler { return s.derive(h).WithAttrs(attrs) }}
}

// WithGroup implements [slog.Handler].
func (s stamped) WithGroup(name string) slog.Handler {
	return stamped{s.Handler, s.tick, func(h slog.Handler) slog.Handler { return s.derive(h).WithGroup(name) }}
}

// checkCrowd advises, now and then, a game that sends a large world to everyone.
func (s *Session) checkCrowd(frame uint64) {
	const every, large = 64, 2000
	if frame%every != 1 || ecs.Count(s.world) <= large {
		return
	}
	if rules := ecs.Extension[interest.Rules](s.game); !rules.Spatial && rules.Filters == nil {
		s.world.Raw().Warn("every player is sent all of over 2,000 entities; declare systems.Interest to send each only what is near")
	}
}
