package server

import (
	"context"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/internal/inspect"
	"github.com/tickwire/tickwire/session"
)

func (s *Server) adminHandler() http.Handler {
	admin := http.NewServeMux()
	admin.HandleFunc("GET /metrics", s.metrics)
	routeProfiles(admin)
	inspect.Route(admin, s.game, inspected{s.loop})
	return guardAdmin(s.config.AdminToken, admin)
}

// inspected is the loop as the inspector sees it.
type inspected struct{ *loop }

func (l inspected) Sessions(ctx context.Context) ([]inspect.Summary, error) {
	return ask(ctx, l.loop, func(time.Duration) (sessions []inspect.Summary) {
		for _, r := range l.lobby.rooms {
			sessions = append(sessions, inspect.Summary{ID: r.ID(), Players: r.Stats().Players})
		}
		return sessions
	})
}

func (l inspected) Inspect(ctx context.Context, id string, focus session.Focus) (*session.Inspection, error) {
	return ask(ctx, l.loop, func(now time.Duration) *session.Inspection {
		for _, r := range l.lobby.rooms {
			// A session that a panic has ended may have a world that is half changed.
			if ended, _ := r.Ended(); r.ID() == id && !ended {
				return r.Inspect(now, focus)
			}
		}
		return nil
	})
}
