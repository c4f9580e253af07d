// Package schema describes a game to a client in another language. docs/schema.md explains the JSON.
package schema

import (
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/transport"
)

// Schema is all that a game's client must know beforehand.
type Schema struct {
	Protocol int    `json:"protocol"`
	Game     string `json:"game"`
	// Hash is in hexadecimal, since many JSON readers round 64-bit numbers.
	Hash         string      `json:"hash"`
	Rates        rates       `json:"rates"`
	DelayFrames  float64     `json:"delayFrames"`
	Components   []component `json:"components"`
	Layers       []layer     `json:"layers"`
	Input        []structure `json:"input"`
	ServerEvents direction   `json:"serverEvents"`
	ClientEvents direction   `json:"clientEvents"`
	Replicas     []structure `json:"replicas"`
	Rings        []ring      `json:"rings"`
	Assets       []string    `json:"assets"`
}

type rates struct {
	Simulate  int `json:"simulate"`
	Replicate int `json:"replicate"`
	Input     int `json:"input"`
}

type component struct {
	Name     string   `json:"name"`
	Policies []string `json:"policies"`
}

type structure struct {
	Name   string      `json:"name"`
	Fields []wire.Spec `json:"fields"`
}

type layer struct {
	structure
	Audiences []string `json:"audiences"`
	Status    bool     `json:"status,omitempty"`
	Guided    bool     `json:"guided,omitempty"`
}

type direction struct {
	MaxBytes int     `json:"maxBytes"`
	Types    []event `json:"types"`
}

type event struct {
	structure
	Delivery  []string `json:"delivery"`
	PerSecond float64  `json:"perSecond,omitempty"`
	Burst     float64  `json:"burst,omitempty"`
}

type ring struct {
	Component string  `json:"component"`
	Radius    float32 `json:"radius"`
	Period    int     `json:"period"`
}

// Each list names the bits of a set, from the lowest.
var (
	policies   = []string{"ownerOnly", "teamOnly", "serverOnly", "predicted", "rewound", "clientOwned"}
	deliveries = []string{"reliable", "high", "low", "unordered", "effect"}
)

var audiences = [ecs.Audiences]string{ecs.ToPublic: "public", ecs.ToTeam: "team", ecs.ToOwner: "owner"}

// Of describes a game. No list in it is nil, so that none is null in JSON.
func Of(game *ecs.Game) Schema {
	limits := events.LimitsOf(game)
	s := Schema{
		Protocol: transport.Version, Game: game.Name(), Hash: fmt.Sprintf("%016x", game.Schema()),
		Rates: rates(game.Rates()), DelayFrames: motion.NewRules(game).Delay,
		Components: []component{}, Rings: []ring{},
		Layers:       each(game.Layers(), layerOf),
		Input:        each(input.Pieces(game), func(p *wire.Plan) structure { return structure{p.Name, p.Spec()} }),
		ServerEvents: direction{limits.FromServer, each(game.Events(), eventOf)},
		ClientEvents: direction{limits.FromClient, each(game.ClientEvents(), eventOf)},
		Replicas:     each(ecs.Extension[replica.Kinds](game).All(), func(k *replica.Kind) structure { return structure{k.Name, k.Spec()} }),
		Assets:       each(game.SharedAssets(), func(asset any) string { return reflect.TypeOf(asset).Elem().Name() }),
	}
	for _, c := range game.Components() {
		if c.Policy != ecs.ServerOnly {
			s.Components = append(s.Components, component{c.Plan.Name, named(c.Policy, policies)})
		}
	}
	for _, cadence := range ecs.Extension[interest.Rules](game).Cadences() {
		for i, radius := range cadence.Radii {
			s.Rings = append(s.Rings, ring{game.Components()[cadence.Component].Plan.Name, radius, cadence.Periods[i]})
		}
	}
	return s
}

func layerOf(l ecs.Layer) layer {
	described := layer{structure: structure{l.Plan.Name, l.Plan.Spec()}, Status: l.Status, Guided: l.Guide != nil}
	for audience, gets := range l.For {
		if gets {
			described.Audiences = append(described.Audiences, audiences[audience])
		}
	}
	return described
}

func eventOf(e ecs.EventInfo) event {
	if e.IsReliable() {
		e.Delivery |= ecs.Reliable
	}
	return event{structure{e.Message.Name, e.Message.Spec()}, named(e.Delivery, deliveries), e.PerSecond, e.Burst}
}

func named[Set ~uint8](set Set, bits []string) []string {
	names := []string{}
	for bit, name := range bits {
		if set&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func each[From, To any](list []From, describe func(From) To) []To {
	described := make([]To, len(list))
	for i, item := range list {
		described[i] = describe(item)
	}
	return described
}
