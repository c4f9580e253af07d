package systems

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
)

type (
	// Purchase is something that a player has paid for, as the game's backend reported it.
	Purchase = progress.Purchase
	// Purchased is the reliable event that tells a player that a purchase's outcome is stored.
	Purchased = progress.Purchased
)

// Progress declares T as what each player keeps from one match to the next, and
// what a new player starts with. T is a struct that is stored as JSON, in under
// 64 KiB. It is loaded before the [ecs.OnJoin] hooks run, and is never sent.
func Progress[T any](initial T) ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return progress.Declare(g, func(rules *progress.Rules) (err error) {
			if rules.Shape != nil {
				return errors.New("a game has one Progress")
			}
			rules.Shape, err = progress.NewShape(initial)
			return err
		})
	}
}

// ProgressOf returns a seat's progress, for reading and changing in this tick.
// Only the server has it. It panics if the game does not declare T with
// [Progress], or if the player has left.
func ProgressOf[T any](w *ecs.World, seat *ecs.Seat) *T {
	if !progress.Served || w.Predicting() {
		w.Raw().ServerAlone("systems.Progress, which is never sent", reflect.TypeFor[T]())
		return new(T)
	}
	return progress.Of(w).Write(seat, reflect.TypeFor[T]()).(*T)
}

// OnPurchase declares the function that grants a purchase, by changing its
// player's [Progress]. That change is stored exactly once, with the receipt. An
// error refuses the purchase for good; a panic puts it off until the player's
// next join. Both undo the change to that player's progress, and nothing else.
func OnPurchase(grant func(w *ecs.World, seat *ecs.Seat, purchase Purchase) error) ecs.Option {
	return func(g *ecs.Game) error {
		g.Finally(ecs.Event[Purchased](ecs.Reliable)) // the game's own events keep the short ids
		if !progress.Served {
			return nil
		}
		return progress.Declare(g, func(rules *progress.Rules) error {
			if grant == nil || rules.Grant != nil {
				return errors.New("a game has one OnPurchase, which needs a handler")
			}
			rules.Grant = grant
			g.Finally(func(*ecs.Game) error {
				if rules.Shape == nil {
					return errors.New("OnPurchase needs Progress, in which to keep what was bought")
				}
				return nil
			})
			return nil
		})
	}
}

// Outbox declares T as something that the game tells its backend with [Post], such as a match's result.
// It is stored as JSON under the name of its type.
func Outbox[T any]() ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return progress.Declare(g, func(rules *progress.Rules) error {
			kind := reflect.TypeFor[T]()
			if kind.Name() == "" || slices.ContainsFunc(rules.Kinds, func(t reflect.Type) bool { return t.Name() == kind.Name() }) {
				return fmt.Errorf("outbox %s needs a type with a name of its own", kind)
			}
			rules.Kinds = append(rules.Kinds, kind)
			return nil
		})
	}
}

// Post puts a value in the outbox. It is stored together with all progress as it
// then stands, and handed to the program's handler until that succeeds. The key
// names it within the match: a second entry with that key is dropped, so a
// restored match may post it again. Post fails on a value over 64 KiB, or when 1,024
// entries or 1 MiB wait for the database. It panics unless the game declares T with [Outbox].
func Post[T any](w *ecs.World, key string, value T) error {
	if !progress.Served || w.Predicting() {
		return nil
	}
	return progress.Of(w).Post(key, &value)
}
