// Package inspect is the inspector: a page, and the JSON that it polls, which
// show what any game's sessions are doing. It checks no credential, so it must
// be served behind a guard.
package inspect

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire"
)

//go:embed web/*.html web/*.css web/*.svg web/*.js web/third_party/*.js web/third_party/*.css web/third_party/LICENSE
var web embed.FS

// Source reaches a server's sessions, between their ticks.
type Source interface {
	Sessions(ctx context.Context) ([]Summary, error)
	// Inspect returns nil if there is no such session.
	Inspect(ctx context.Context, id string, focus session.Focus) (*session.Inspection, error)
}

// Summary is one line of the list of sessions.
type Summary struct {
	ID      string
	Players int
}

type inspector struct {
	game   *ecs.Game
	source Source
	// turn lets one request at a time at the sessions, so that however many watch, a tick makes one copy.
	turn chan struct{}
}

// Route adds the page and its API to a mux.
func Route(mux *http.ServeMux, game *ecs.Game, source Source) {
	in := &inspector{game, source, make(chan struct{}, 1)}
	routePage(mux, describe(game))
	mux.HandleFunc("GET /api/sessions", in.list)
	mux.HandleFunc("GET /api/sessions/{id}", in.inspect)
}

func routePage(mux *http.ServeMux, about description) {
	page, _ := fs.Sub(web, "web") // a constant path
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /api/game", func(w http.ResponseWriter, _ *http.Request) { reply(w, about) })
}

func (in *inspector) list(w http.ResponseWriter, r *http.Request) {
	sessions, err := in.source.Sessions(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, append([]Summary{}, sessions...))
}

func focusOf(r *http.Request) (session.Focus, error) {
	focus := session.Focus{Player: r.FormValue("player")}
	if text := r.FormValue("entity"); text != "" {
		index, err := strconv.ParseUint(text, 10, 32)
		if err != nil || index >= wire.MaxEntities {
			return focus, fmt.Errorf("entity must be an index below %d", wire.MaxEntities)
		}
		focus.Entity = uint32(index)
	}
	return focus, nil
}

func (in *inspector) inspect(w http.ResponseWriter, r *http.Request) {
	focus, err := focusOf(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	switch inspection, err := in.copy(r.Context(), r.PathValue("id"), focus); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case inspection == nil:
		http.Error(w, "there is no such session", http.StatusNotFound)
	default:
		reply(w, newReport(in.game, inspection))
	}
}

func (in *inspector) copy(ctx context.Context, id string, focus session.Focus) (*session.Inspection, error) {
	select {
	case in.turn <- struct{}{}:
		defer func() { <-in.turn }()
		return in.source.Inspect(ctx, id, focus)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func reply(w http.ResponseWriter, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}
