package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/teleport"
)

type (
	// Destination names an Experience or a Session of the same game.
	Destination = teleport.Destination
	// Trip is a teleport: its Players, and where they go To.
	Trip = teleport.Trip
)

// OnTeleport lets a game call [Teleport], and declares the function that hears how
// each ended, between ticks. After an error nobody has moved. Otherwise all have
// left, and trip.To names both their experience and their session.
func OnTeleport(done func(w *ecs.World, trip Trip, err error)) ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return teleport.Declare(g, done)
	}
}

// Teleport moves players, with their [Progress], into one other session: all of
// them, or none. They play on here until their seats there are sure, and their
// clients follow by themselves. If it returns an error, [OnTeleport] hears nothing.
func Teleport(w *ecs.World, to Destination, seats ...*ecs.Seat) error {
	if !progress.Served {
		return nil
	}
	return teleport.Start(w, to, seats)
}
