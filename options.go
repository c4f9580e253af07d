//go:build !js

package tickwire

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
	"github.com/tickwire/tickwire/systems/work"
)

// Option adds something of the program's own to [Main] or [Serve].
type Option struct{ apply func(*server.Hooks) }

func hooksOf(options []Option) server.Hooks {
	hooks := server.Hooks{Matchers: map[string]control.Matcher{}, Outbox: durable.Handlers{}}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&hooks)
		}
	}
	return hooks
}

// Page serves a folder of files, with index.html in it, as the game's web page.
// It panics if there is no such folder.
func Page(files fs.FS, dir string) Option {
	page := folder("Page", files, dir)
	return Option{func(h *server.Hooks) { h.Site.Page = page }}
}

// Wasm serves a browser client that was compiled beforehand, so that the server
// needs neither Go nor the source. The folder holds game.wasm.gz and wasm_exec.js.
// It panics if there is no such folder.
func Wasm(files fs.FS, dir string) Option {
	client := folder("Wasm", files, dir)
	return Option{func(h *server.Hooks) { h.Site.Wasm = func() (fs.FS, error) { return client, nil } }}
}

func folder(option string, files fs.FS, dir string) fs.FS {
	sub, err := fs.Sub(files, dir)
	if err == nil {
		_, err = fs.Stat(files, dir)
	}
	if err != nil {
		panic(fmt.Errorf(`tickwire.%s: %w; name the folder as //go:embed does, such as "web"`, option, err))
	}
	return sub
}

// Matcher has a game's own function form the matches of an experience whose mode is "queue".
func Matcher(experience string, match control.Matcher) Option {
	return Option{func(h *server.Hooks) { h.Matchers[experience] = match }}
}

// Outbox hands each T that the game posts with systems.Post to a function, off
// the tick, until it returns nil. An entry may come more than once, to any of a
// cluster's processes, and always under the same key.
func Outbox[T any](handle func(ctx context.Context, key string, value T) error) Option {
	return Option{func(h *server.Hooks) { maps.Copy(h.Outbox, durable.Handle(handle)) }}
}

// Worker does the slow work that the game declares with systems.Work, on a goroutine
// for each request. The context ends after 10 s. A restore may run a request again, under the same key.
func Worker[Request, Result any](do func(ctx context.Context, key string, request Request) (Result, error)) Option {
	return Option{func(h *server.Hooks) { h.Workers = append(h.Workers, work.FunctionOf(do)) }}
}

// Route serves a handler on the public address, under a pattern of [http.ServeMux]. In a cluster, gateways serve it.
func Route(pattern string, handler http.Handler) Option {
	return Option{func(h *server.Hooks) { h.Routes = append(h.Routes, server.Route{Pattern: pattern, Handler: handler}) }}
}

// AdminRoute is [Route] for the admin address, and behind its guard. In a cluster, gateways and game servers serve it.
func AdminRoute(pattern string, handler http.Handler) Option {
	return Option{func(h *server.Hooks) {
		h.AdminRoutes = append(h.AdminRoutes, server.Route{Pattern: pattern, Handler: handler})
	}}
}

// Metrics adds to /metrics what a function writes, in Prometheus's text format. It runs at each scrape, off the tick.
func Metrics(write func(io.Writer)) Option {
	return Option{func(h *server.Hooks) { h.Metrics = append(h.Metrics, write) }}
}

// Addresses are where a server listens.
type Addresses = config.Addresses

// OnReady calls a function, on a goroutine of its own, once a server that stands alone takes joins.
func OnReady(ready func(Addresses)) Option {
	return Option{func(h *server.Hooks) { h.OnReady = append(h.OnReady, ready) }}
}

// ConfigFile has [Serve] read a TOML file over its [Config], and TICKWIRE_ variables over
// that; an empty path means the variables alone. For [Main] it is the default of --config.
func ConfigFile(path string) Option {
	return Option{func(h *server.Hooks) { h.ConfigFile = &path }}
}

// Section adds a table of the program's own to the configuration, with a variable and a flag for each
// key. The struct holds the defaults, and is filled before any session starts. Its fields take
// toml, help and secret tags, and a method Validate() error may refuse it; see docs/embedding.md.
func Section[T any](name string, into *T) Option {
	return Option{func(h *server.Hooks) { h.Sections = append(h.Sections, settings.Section{Name: name, Into: into}) }}
}
