// Package progress keeps a world's side of durable state: its players' progress,
// the purchases applied to it, and its outbox. Games use it through package
// systems. The database's side, package durable, reaches it only by the
// messages in this package, so a replay needs no database.
package progress

import (
	"reflect"
	"runtime"

	"github.com/tickwire/tickwire/ecs"
)

// Served is false in a browser, whose build leaves out all that it guards.
const Served = runtime.GOOS != "js"

// The limits of what a world holds.
const (
	// MaxBytes is the most JSON in one player's progress, or in one outbox entry.
	MaxBytes = 64 << 10
	// MaxReceipts is the most purchases of one player that await a commit.
	MaxReceipts = 200
	// MaxEntries is the most entries that await a commit.
	MaxEntries = 1024
	// MaxOutboxBytes is the most JSON in them.
	MaxOutboxBytes = 1 << 20
	// MaxName is the most bytes in a receipt's id, an item's name or an entry's key.
	MaxName = 128
)

// Purchase is something that a player has paid for.
type Purchase struct {
	Receipt  string `json:"receipt"`
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
}

// Purchased tells a player that the outcome of a purchase is in the database.
type Purchased struct {
	Receipt string `net:"len=128"`
	Item    string `net:"len=128"`
	// Granted is false if the game refused it.
	Granted bool
}

// Rules is what a game declares.
type Rules struct {
	// Shape is nil unless the game declares progress.
	Shape *Shape
	Grant func(*ecs.World, *ecs.Seat, Purchase) error
	// Kinds are the types of outbox entry.
	Kinds []reflect.Type

	declared bool
}

// RulesOf returns a game's rules, or nil if it has no durable state.
func RulesOf(g *ecs.Game) *Rules {
	if rules := ecs.Extension[Rules](g); rules.declared {
		return rules
	}
	return nil
}

// Declare gives a game's worlds a [Ledger], and lets an option add to its rules.
func Declare(g *ecs.Game, add func(*Rules) error) error {
	rules := ecs.Extension[Rules](g)
	if err := add(rules); err != nil || rules.declared {
		return err
	}
	rules.declared = true
	return ecs.Options(
		ecs.Saved(ecs.Section{Name: "progress", Save: save, Restore: restore}),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { Of(w).sit(seat, true) }),
		ecs.OnLeave(func(w *ecs.World, seat *ecs.Seat) { Of(w).sit(seat, false) }),
		ecs.OnResume(func(w *ecs.World, seat *ecs.Seat) { Of(w).confirm(seat) }),
		Load.declare((*Ledger).load), Offer.declare((*Ledger).offer), Evict.declare((*Ledger).evict),
		Cut.declare((*Ledger).cut), Saved.declare((*Ledger).saved), Reopen.declare((*Ledger).reopen),
	)(g)
}
