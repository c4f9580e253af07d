package systems

import (
	"errors"
	"reflect"
	"runtime"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/zone"
)

// Shape is the region of a zone; see [BoxShape] and [SphereShape].
type Shape = zone.Shape

// BoxShape is the region between two opposite corners.
func BoxShape(a, b ecs.Vec3) Shape {
	return Shape{
		Min: ecs.Vec3{X: min(a.X, b.X), Y: min(a.Y, b.Y), Z: min(a.Z, b.Z)},
		Max: ecs.Vec3{X: max(a.X, b.X), Y: max(a.Y, b.Y), Z: max(a.Z, b.Z)},
	}
}

// SphereShape is the region within radius of center.
func SphereShape(center ecs.Vec3, radius float32) Shape {
	return Shape{Min: center, Max: center, Radius: radius}
}

// Zones declares the server system that finds which entities have entered and
// left each zone; put it after those that move them. P is the position component,
// and the filters say which entities count.
func Zones[P any](filters ...ecs.Filter) ecs.Option {
	return func(g *ecs.Game) error {
		rules := ecs.Extension[zone.Rules](g)
		if rules.Declared {
			return errors.New("a game has one Zones")
		}
		rules.Declared, rules.Filters = true, filters
		g.Finally(func(g *ecs.Game) error {
			position, err := g.Lookup(reflect.TypeFor[P]())
			if err == nil {
				rules.Position = position.ID
				_, err = position.Axes()
			}
			return err
		})
		if runtime.GOOS != "js" { // a browser saves nothing
			g.Finally(ecs.Saved(zone.Section()))
		}
		return ecs.Server(zones)(g)
	}
}

func zones(w *ecs.World) { zone.Of(w).Pass() }

// OnEnter declares a function that runs when an entity enters a zone.
func OnEnter(hook func(w *ecs.World, zone string, e ecs.Entity)) ecs.Option {
	return func(g *ecs.Game) error {
		rules := ecs.Extension[zone.Rules](g)
		rules.OnEnter = append(rules.OnEnter, hook)
		g.Finally(needZones)
		return nil
	}
}

// OnExit declares a function that runs when an entity leaves a zone, also by
// ending, so e may no longer be alive.
func OnExit(hook func(w *ecs.World, zone string, e ecs.Entity)) ecs.Option {
	return func(g *ecs.Game) error {
		rules := ecs.Extension[zone.Rules](g)
		rules.OnLeave = append(rules.OnLeave, hook)
		g.Finally(needZones)
		return nil
	}
}

func needZones(g *ecs.Game) error {
	if !ecs.Extension[zone.Rules](g).Declared {
		return errors.New("OnEnter and OnExit need Zones")
	}
	return nil
}

// SetZone adds a named zone, or changes its shape. It panics unless the game
// declares [Zones], or if the shape is not finite or has a negative radius.
func SetZone(w *ecs.World, name string, shape Shape) { zone.Of(w).Put(name, shape) }

// RemoveZone removes a zone. What is in it exits when [Zones] next runs.
func RemoveZone(w *ecs.World, name string) { zone.Of(w).Remove(name) }

// InZone returns the entities that were in a zone when [Zones] last ran. The caller must not change them.
func InZone(w *ecs.World, name string) []ecs.Entity { return zone.Of(w).Members(name) }
