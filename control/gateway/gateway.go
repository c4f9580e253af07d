// Package gateway is the HTTP front door: it proves who a player is, has a
// placer find it a seat, and hands it the tokens to take that seat.
//
// A gateway keeps no state but its rate limits, so any number can run and restart.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/wire/transport"
)

// Settings is the part of a gateway's set-up that a configuration file holds.
type Settings struct {
	Identity Identity `toml:"identity"`
	// AllowGuests lets anyone join under any name. Without it only programs on the
	// gateway's own machine can, and only if it listens on loopback.
	AllowGuests bool `toml:"allow_guests"`
	// Origins lists the pages on other hosts that may join and play, such as "https://example.com".
	Origins []string `toml:"origins"`
	// GeoIP is a MaxMind-format city database, which places those who send no pings.
	GeoIP string `toml:"geoip"`
	// TrustedProxies lists the networks whose X-Forwarded-For is believed.
	TrustedProxies []string `toml:"trusted_proxies"`
	// AddressRate is the requests a second from one address, 100; PlayerRate, the joins, leaves,
	// resumes and streams of one player, 2. Ten seconds' worth may come at once.
	AddressRate float64 `toml:"address_rate"`
	PlayerRate  float64 `toml:"player_rate"`
}

// Config sets up a [Gateway]. Placer, Registry, Processes and both keys are required.
type Config struct {
	Settings
	Placer    *control.Placer
	Registry  registry.Registry
	Processes fleet.Processes
	// TokenKey seals join tokens, and SigningKey signs tickets and resume tokens.
	TokenKey   transport.Key
	SigningKey [32]byte
	// Loopback says that the public listener is on a loopback address.
	Loopback bool

	// Direct, if set, says how to reach a game server that is the gateway's own process.
	Direct func(*http.Request) remote.Edge
	// RoutingTicket, required without Direct, returns what an edge needs to carry a client to a handle.
	RoutingTicket func(handle string) []byte
	// Teleports, if set, is where a resume finds that its player has been sent to another session.
	Teleports *durable.DB
	// Sanctions, if set, says who is banned.
	Sanctions *durable.Sanctions
	// Metrics, if set, gets the gateway's.
	Metrics *metrics.Set
}

// Gateway serves joins. It is safe for concurrent use.
type Gateway struct {
	config    Config
	verifier  *verifier // nil if only guests can join
	locator   locator
	addresses *limiter
	players   *limiter
	edges     directory
	meter     meter
	streams   chan struct{} // one for each open event stream
	closed    <-chan struct{}
}

// New checks a configuration and opens the files that it names. The gateway lasts until ctx ends.
func New(ctx context.Context, config Config) (g *Gateway, err error) {
	unplaced := slices.IndexFunc(config.Placer.Regions(), func(r control.Region) bool { return r.Latitude == 0 && r.Longitude == 0 })
	switch {
	case !(config.AddressRate >= 0 && config.PlayerRate >= 0):
		return nil, errors.New("address_rate and player_rate cannot be negative")
	case config.Direct == nil && config.RoutingTicket == nil:
		return nil, errors.New("a gateway needs Direct or RoutingTicket")
	case config.GeoIP != "" && unplaced >= 0:
		return nil, fmt.Errorf("geoip needs the latitude and longitude of region %q", config.Placer.Regions()[unplaced].Name)
	}
	g = &Gateway{
		config: config, closed: ctx.Done(), streams: make(chan struct{}, maxStreams), edges: directory{registry: config.Registry},
		addresses: newLimiter(cmp.Or(config.AddressRate, 100)), players: newLimiter(cmp.Or(config.PlayerRate, 2)),
		meter: meter{cmp.Or(config.Metrics, metrics.NewSet()), config.Placer.Regions()},
	}
	if g.verifier, err = newVerifier(ctx, config.Identity); err != nil {
		return nil, fmt.Errorf("identity: %w", err)
	}
	if g.locator, err = newLocator(config.GeoIP, config.TrustedProxies); err != nil {
		return nil, err
	}
	return g, nil
}

// Route adds the public endpoints to a mux.
func (g *Gateway) Route(mux *http.ServeMux) {
	paths := map[string]bool{}
	for pattern, handle := range g.publicRoutes() {
		mux.Handle(pattern, g.public(handle))
		if _, path, _ := strings.Cut(pattern, " "); !paths[path] {
			paths[path] = true
			mux.Handle("OPTIONS "+path, g.public(preflight))
		}
	}
}

func (g *Gateway) publicRoutes() map[string]handler {
	return map[string]handler{
		"POST /join":                g.join,
		"GET /join/{ticket}":        g.poll,
		"DELETE /join/{ticket}":     g.cancel,
		"GET /sessions/{id}":        g.session,
		"POST /sessions/{id}/leave": g.leave,
		resumePattern:               g.resume,
		"GET /regions":              g.regions,
	}
}

// public limits an endpoint's rate, and opens it to the pages that may call it.
func (g *Gateway) public(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Add("Vary", "Origin")
		if origin := r.Header.Get("Origin"); slices.Contains(g.config.Origins, origin) {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		}
		if r.Pattern != resumePattern { // which knows better whom to charge
			if err := g.limitAddress(r); err != nil {
				return err
			}
		}
		return next(w, r)
	}
}

func preflight(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	w.Header().Set("Access-Control-Max-Age", "3600")
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// Health answers 200 while joins can be placed.
func (g *Gateway) Health(w http.ResponseWriter, r *http.Request) {
	handler(func(w http.ResponseWriter, r *http.Request) error {
		if err := g.config.Placer.Ready(r.Context()); err != nil {
			return err
		}
		_, _ = io.WriteString(w, "ok\n")
		return nil
	}).ServeHTTP(w, r)
}
