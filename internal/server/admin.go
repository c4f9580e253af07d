package server

import (
	"context"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/internal/inspect"
	"github.com/tickwire/tickwire/session"
)

// serveAdmin binds the admin address, and adds profiles and a role's metrics to what it serves.
func (p *Process) serveAdmin(mux *http.ServeMux, write func(context.Context, metricsPage)) (err error) {
	if p.admin, err = p.listen("admin", p.config.Admin); err != nil {
		return err
	}
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		write(r.Context(), metricsPage{w})
		metricsPage{w}.process()
		if p.audit != nil {
			metricsPage{w}.counter("audit_dropped_total", "Entries that the audit log had to leave out.", p.audit.Dropped.Get())
		}
		for _, own := range p.hooks.Metrics {
			own(w)
		}
	})
	routeProfiles(mux)
	routes, err := withRoutes(mux, p.hooks.AdminRoutes)
	if err != nil {
		return err
	}
	p.serve(p.admin, guardAdmin(p.config.AdminToken, p.guardChanges(routes)))
	return nil
}

// serveInspector is serveAdmin for a process that hosts sessions.
func (s *Server) serveInspector(mux *http.ServeMux, more func(context.Context, metricsPage)) error {
	inspect.Route(mux, s.game, inspected{s.loop})
	return s.serveAdmin(mux, func(ctx context.Context, page metricsPage) {
		s.metrics(ctx, page)
		more(ctx, page)
	})
}

// inspected is the loop as the inspector sees it.
type inspected struct{ *loop }

func (l inspected) Sessions(ctx context.Context) ([]inspect.Summary, error) {
	return ask(ctx, l.loop, func(time.Duration) (sessions []inspect.Summary) {
		for _, r := range l.rooms {
			sessions = append(sessions, inspect.Summary{ID: r.ID(), Players: r.Stats().Players})
		}
		return sessions
	})
}

func (l inspected) Inspect(ctx context.Context, id string, focus session.Focus) (*session.Inspection, error) {
	return ask(ctx, l.loop, func(now time.Duration) *session.Inspection {
		for _, r := range l.rooms {
			// A session that a panic has ended may have a world that is half changed.
			if ended, _ := r.Ended(); r.ID() == id && !ended {
				return r.Inspect(now, focus)
			}
		}
		return nil
	})
}
