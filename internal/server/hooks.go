package server

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/settings"
	"github.com/tickwire/tickwire/systems/work"
)

// Hooks are what a program adds to a server as Go values, where a [Config] holds what a file can say.
type Hooks struct {
	Site Site
	// Matchers replace the queue's matching by skill, by experience.
	Matchers map[string]control.Matcher
	// Outbox takes what the game posts.
	Outbox durable.Handlers
	// Workers do the game's slow work.
	Workers []work.Function

	Routes, AdminRoutes []Route
	Metrics             []func(io.Writer)
	OnReady             []func(config.Addresses)

	// ConfigFile and Sections are for whoever reads the configuration.
	ConfigFile *string
	Sections   []settings.Section
	// Drain, once closed, has a game server move its sessions away and exit.
	Drain <-chan struct{}
}

// Route is a program's own handler, under a pattern of [http.ServeMux].
type Route struct {
	Pattern string
	Handler http.Handler
}

// withRoutes puts a program's routes after the engine's, but before the page's files, which match any path.
func withRoutes(engine *http.ServeMux, routes []Route) (_ http.Handler, err error) {
	if len(routes) == 0 {
		return engine, nil
	}
	reserved := func(r *http.Request) bool {
		_, pattern := engine.Handler(r)
		return pattern != "" && pattern != "GET /"
	}
	own := http.NewServeMux()
	for _, route := range routes {
		if err := route.addTo(own); err != nil {
			return nil, err
		}
		method, path, _ := strings.Cut(route.Pattern, "/")
		if reserved(&http.Request{Method: cmp.Or(strings.TrimSpace(method), http.MethodGet), URL: &url.URL{Path: "/" + path}}) {
			return nil, fmt.Errorf("route %q is the engine's; choose another path", route.Pattern)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := own.Handler(r); pattern != "" && !reserved(r) {
			own.ServeHTTP(w, r)
		} else {
			engine.ServeHTTP(w, r)
		}
	}), nil
}

// addTo returns as an error what a mux would panic with.
func (r Route) addTo(mux *http.ServeMux) (err error) {
	defer func() {
		if refusal := recover(); refusal != nil {
			err = fmt.Errorf("route %q: %v", r.Pattern, refusal)
		}
	}()
	mux.Handle(r.Pattern, r.Handler)
	return nil
}

// CheckCluster reports what a cluster's gateway would refuse in a configuration, which has the given regions if it lists none.
func CheckCluster(game *ecs.Game, c Config, hooks Hooks, regions []control.Region) (err error) {
	if len(c.Regions) == 0 {
		c.Regions = regions
	}
	c.Data = cmp.Or(c.Data, DefaultData(game))
	_, err = assemble(c, hooks, func(p *Process) error {
		placement, err := p.placement(game, registry.NewMemory(time.Now), nil)
		if err == nil {
			_, err = control.NewPlacer(placement)
		}
		return err
	})
	return err
}
