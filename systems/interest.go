package systems

import (
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/interest"
)

// Ring is a sphere around a player, and how many times a second the entities
// in it are sent. An entity enters at Radius and leaves a tenth further out.
type Ring = interest.Ring

// Interest sends each player only the entities around it. P is the position
// component, as for [ecs.SpaceOf], and the rings go from the inside out, at most
// four. With none given, they are 40 m at 20 Hz and 200 m at 5 Hz.
//
// Entities that have no P, and all entities of a game that has no Interest, go to
// everyone at the full rate. A player always gets what it owns.
func Interest[P any](rings ...Ring) ecs.Option {
	if len(rings) == 0 {
		rings = []Ring{{Radius: 40, Hz: 20}, {Radius: 200, Hz: 5}}
	}
	return func(g *ecs.Game) error {
		ecs.Extension[interest.Rules](g).Spatial = true
		return rule[P](func(rules *interest.Rules, position *ecs.ComponentInfo, rates ecs.Rates) error {
			if err := rules.SetPosition(position, rings, rates); err != nil {
				return err
			}
			return g.Cluster(position, rings[len(rings)-1].Radius/2)
		})(g)
	}
}

// InterestOf gives the entities that have a Kind their own rings. Where several
// kinds apply, the first declared does.
func InterestOf[Kind any](rings ...Ring) ecs.Option {
	return rule[Kind](func(rules *interest.Rules, kind *ecs.ComponentInfo, rates ecs.Rates) error {
		return rules.AddKind(kind, rings, rates)
	})
}

// Always keeps the entities that have a Kind in everyone's view. Beyond the
// rings they are sent at the outermost ring's rate.
func Always[Kind any]() ecs.Option {
	return rule[Kind](func(rules *interest.Rules, kind *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Always = append(rules.Always, kind.ID)
		return nil
	})
}

// AlwaysToTeam is [Always] for the entity's own team. Others see it by the rings.
func AlwaysToTeam[Kind any]() ecs.Option {
	return rule[Kind](func(rules *interest.Rules, kind *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.AlwaysToTeam = append(rules.AlwaysToTeam, kind.ID)
		return nil
	})
}

// Private keeps the entities that have a Kind from all but their owners, whatever other rules say.
func Private[Kind any]() ecs.Option {
	return rule[Kind](func(rules *interest.Rules, kind *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Private = append(rules.Private, kind.ID)
		return nil
	})
}

// FollowOwner makes an entity that has a T visible exactly when and as often as
// another is, such as a weapon and its holder. While owner returns no living
// entity, the rings apply; with no position either, only its own seat gets it.
func FollowOwner[T any](owner func(T) ecs.Entity) ecs.Option {
	return rule[T](func(rules *interest.Rules, c *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Leaders = append(rules.Leaders, interest.Property[ecs.Entity]{Component: c.ID, Of: reading(owner)})
		return nil
	})
}

// Filter hides an entity that has a T from each player for whom shows returns
// false, as for stealth. It is asked at every snapshot, for the entities that
// the player would otherwise see and does not own. It must not change the world.
func Filter[T any](shows func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity, component T) bool) ecs.Option {
	return rule[T](func(rules *interest.Rules, c *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Filters = append(rules.Filters, asking(c, shows))
		return nil
	})
}

// Reveal is the opposite of [Filter]: it shows an entity that has a T to each player for whom shows
// returns true, at any distance and through walls, as for a radar. Beyond the rings it is sent at the outermost
// one's rate. It is asked at every snapshot, for every T that the player would not see. Filters and [Private] still hide.
func Reveal[T any](shows func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity, component T) bool) ecs.Option {
	return rule[T](func(rules *interest.Rules, c *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Reveals = append(rules.Reveals, asking(c, shows))
		return nil
	})
}

func asking[T any](c *ecs.ComponentInfo, shows func(*ecs.World, *ecs.Seat, ecs.Entity, T) bool) interest.Filter {
	return interest.Filter{Component: c.ID, Shows: func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity) bool {
		component, _ := ecs.Read[T](w, e)
		return shows(w, viewer, e, component)
	}}
}

// Weight says how much an entity that has a T matters when a player's [Budget]
// is short: at weight 2 it is sent twice as often as one equally near. Weights
// default to 1, multiply, and are clamped to between 1/64 and 64.
func Weight[T any](weight func(T) float32) ecs.Option {
	return rule[T](func(rules *interest.Rules, c *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Weights = append(rules.Weights, interest.Property[float32]{Component: c.ID, Of: reading(weight)})
		return nil
	})
}

// Priority replaces, for each player, how fast an entity that has a T gains its turn while the
// [Budget] is short. usual is the engine's own: the [Weight] times a nearness from 1/32 to 1.
// The result is clamped to between 1/2048 and 64, so nothing starves. It must not change the world.
func Priority[T any](priority func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity, component T, usual float32) float32) ecs.Option {
	return rule[T](func(rules *interest.Rules, c *ecs.ComponentInfo, _ ecs.Rates) error {
		rules.Priorities = append(rules.Priorities, interest.Priority{Component: c.ID, Of: func(w *ecs.World, viewer *ecs.Seat, e ecs.Entity, usual float32) float32 {
			component, _ := ecs.Read[T](w, e)
			return priority(w, viewer, e, component, usual)
		}})
		return nil
	})
}

// rule adds to the game's interest rules once its components and rates are known.
func rule[T any](add func(*interest.Rules, *ecs.ComponentInfo, ecs.Rates) error) ecs.Option {
	return func(g *ecs.Game) error {
		g.Finally(func(g *ecs.Game) error {
			component, err := g.Lookup(reflect.TypeFor[T]())
			if err != nil {
				return err
			}
			return add(ecs.Extension[interest.Rules](g), component, g.Rates())
		})
		return nil
	}
}

func reading[T, V any](get func(T) V) func(*ecs.World, ecs.Entity) V {
	return func(w *ecs.World, e ecs.Entity) V {
		component, _ := ecs.Read[T](w, e)
		return get(component)
	}
}
