// Package teleport is a world's side of sending players to another session.
// Games use it through package systems. A teleport is slow work that the server does.
package teleport

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/work"
)

// Destination names an experience or one session, and not both.
type Destination struct {
	Experience string `json:"experience,omitempty"`
	Session    string `json:"session,omitempty"`
}

// Trip is some players' way to a destination.
type Trip struct {
	Players []string    `json:"players"`
	To      Destination `json:"to"`
}

type rules struct{ declared bool }

// Declared reports whether a game teleports.
func Declared(g *ecs.Game) bool { return ecs.Extension[rules](g).declared }

// Declare lets a game teleport. The work's result is where the players went.
func Declare(g *ecs.Game, done func(*ecs.World, Trip, error)) error {
	r := ecs.Extension[rules](g)
	if done == nil || r.declared {
		return errors.New("a game has one OnTeleport, which needs a handler")
	}
	r.declared = true
	return errors.Join(
		progress.Declare(g, func(*progress.Rules) error { return nil }), // a teleport follows a commit
		work.Declare(g, func(w *ecs.World, trip Trip, reached Destination, err error) {
			if err == nil {
				trip.To = reached
			}
			done(w, trip, err)
		}))
}

// Start begins a teleport.
func Start(w *ecs.World, to Destination, seats []*ecs.Seat) error {
	switch {
	case !Declared(w.Game()):
		panic(fmt.Sprintf("systems: game %q cannot teleport; declare systems.OnTeleport", w.Game().Name()))
	case (to.Experience == "") == (to.Session == ""):
		return errors.New("a destination names either an experience or a session")
	case len(seats) == 0:
		return errors.New("a teleport needs a player")
	}
	trip, leaving := Trip{To: to}, travellers(w)
	for _, seat := range seats {
		if seat == nil || seat.Kicked() {
			return errors.New("a player to be teleported has left")
		} else if slices.Contains(leaving, seat.Player()) {
			return fmt.Errorf("player %q is being teleported: %w", seat.Player(), work.ErrPending)
		}
		trip.Players = append(trip.Players, seat.Player())
	}
	trip.Players = slices.Compact(slices.Sorted(slices.Values(trip.Players)))
	return work.Add(w, fmt.Sprint("teleport ", w.Tick(), " ", trip.Players[0]), trip)
}

func travellers(w *ecs.World) (players []string) {
	for _, job := range work.Of(w).Pending() {
		if trip := (Trip{}); job.Kind == work.KindOf[Trip]() && json.Unmarshal(job.Request, &trip) == nil {
			players = append(players, trip.Players...)
		}
	}
	return players
}
