package server

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/transport"
)

// localRegion is the only region of a configuration that lists none.
const localRegion = "local"

// placement returns the configured experiences and regions, or else one of each. An experience that names no game runs this one.
func (p *Process) placement(game *ecs.Game, r registry.Registry, allocator control.Allocator) (control.Config, error) {
	c := p.config
	config := control.Config{
		Registry: r, Allocator: allocator, Regions: c.Regions, Experiences: slices.Clone(c.Experiences), Matchers: p.hooks.Matchers, Logger: c.Logger,
	}
	if len(config.Experiences) == 0 {
		config.Experiences = []control.Experience{{ID: game.Name()}}
	}
	for i := range config.Experiences {
		e := &config.Experiences[i]
		e.Game, e.MaxPlayers = cmp.Or(e.Game, game.Name()), cmp.Or(e.MaxPlayers, c.Seats)
		settings := ""
		if e.Settings != nil {
			settings = control.Encode(e.Settings)
		}
		if e.Standby && e.Game == game.Name() && checkSpec(game, "competitive", "") != nil {
			return config, fmt.Errorf("experience %q: standby is for the competitive tier, and game %q is casual", e.ID, e.Game)
		}
		if err := checkSpec(game, e.Tier, settings); err != nil && e.Game == game.Name() {
			return config, fmt.Errorf("experience %q: %w", e.ID, err)
		}
	}
	return config, nil
}

// placerAlone places every experience in this process, so that a cluster's configuration runs here too.
func (p *Process) placerAlone(game *ecs.Game, r registry.Registry, allocator control.Allocator) (*control.Placer, error) {
	config, err := p.placement(game, r, allocator)
	if err != nil {
		return nil, err
	}
	config.Alone, config.Regions = true, []control.Region{{Name: localRegion}}
	for i, e := range config.Experiences {
		if config.Experiences[i].Regions = nil; e.Game != game.Name() {
			return nil, fmt.Errorf("experience %q runs game %q, but this process runs %q", e.ID, e.Game, game.Name())
		}
	}
	return control.NewPlacer(config)
}

// gateway completes a gateway's configuration from the process's own. The public address must be bound.
func (p *Process) gateway(secret control.Secret, config gateway.Config) (*gateway.Gateway, error) {
	c := p.config
	config.Settings = gateway.Settings{
		Identity: c.Identity, AllowGuests: c.AllowGuests, Origins: c.Origins, GeoIP: c.GeoIP,
		TrustedProxies: c.TrustedProxies, AddressRate: c.AddressRate, PlayerRate: c.PlayerRate,
	}
	if config.Direct != nil {
		config.GeoIP = "" // with one place to play, distance decides nothing
	}
	config.TokenKey, config.SigningKey = transport.Key(secret.Derive(control.ForJoinTokens)), secret.Derive(control.ForPasses)
	config.Sanctions = p.sanctions
	config.Loopback = p.public.Addr().(*net.TCPAddr).IP.IsLoopback()
	if !config.Loopback && !c.AllowGuests && c.Identity.KeyFile+c.Identity.JWKSURL == "" {
		c.Logger.Warn("nobody can join: http is not a loopback address, and the configuration sets neither identity nor allow_guests")
	}
	return gateway.New(p.lifetime(), config)
}

// serveInternal serves a gateway's endpoints for backends and for edges, each behind its own credential.
func (p *Process) serveInternal(game *ecs.Game, secret control.Secret, front *gateway.Gateway) error {
	listener, err := p.listen("internal", p.config.Internal)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	backend := secret.Derive(control.ForBackend).Hex()
	purchases := fleet.Guard(backend, gateway.Purchases(p.db, game.Name()))
	mux.Handle("/sessions", fleet.Guard(backend, front.Backend()))
	mux.Handle("/purchases", purchases)
	mux.Handle("/purchases/", purchases)
	mux.Handle("/", fleet.Guard(edgeCredential(secret.Derive(control.ForEdges)), front.ForEdges()))
	p.internal = listener
	p.serve(listener, mux)
	return nil
}
