package systems

import (
	"errors"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/events"
	"github.com/tickwire/tickwire/systems/governor"
)

// Governor changes how links are graded. Every game has a governor, by default with the zero config.
func Governor(config governor.Config) ecs.Option {
	return func(g *ecs.Game) error {
		ecs.Extension[governor.Rules](g).Config = config
		return config.Check()
	}
}

// OnTier declares a function that runs when a player's link changes tier.
func OnTier(hook func(w *ecs.World, seat *ecs.Seat, tier governor.Tier, link governor.Link)) ecs.Option {
	return func(g *ecs.Game) error {
		if hook == nil {
			return errors.New("OnTier needs a function")
		}
		rules := ecs.Extension[governor.Rules](g)
		rules.OnTier = append(rules.OnTier, hook)
		return nil
	}
}

// LinkOf returns the tier of a player's link, and what it was last graded by.
func LinkOf(w *ecs.World, seat *ecs.Seat) (governor.Tier, governor.Link) {
	return governor.Of(w).Link(seat)
}

// EventLimits sets the size of the largest reliable event, in bytes: by default
// 256 KiB from the server and 4 KiB from a client. Zero keeps a default. A client
// that falls behind by four times the server's limit is disconnected.
func EventLimits(fromServer, fromClient int) ecs.Option {
	return func(g *ecs.Game) error {
		if min(fromServer, fromClient) < 0 || max(fromServer, fromClient) > 16<<20 {
			return errors.New("EventLimits must be from 0 to 16 MiB")
		}
		*ecs.Extension[events.Limits](g) = events.Limits{FromServer: fromServer, FromClient: fromClient}
		g.Agree("event limits", fromServer, fromClient)
		return nil
	}
}
