package systems

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
)

// Validate has the server check each tick's input, after the checks that its
// tags ask for. check may clamp the input, or return false to reject it, which
// leaves the zero input for that tick.
func Validate[I any](check func(w *ecs.World, seat *ecs.Seat, in *I) bool) ecs.Option {
	return func(g *ecs.Game) error {
		g.Finally(func(g *ecs.Game) error {
			if g.Input() == nil || g.Input().Type != reflect.TypeFor[I]() {
				return fmt.Errorf("Validate: %s is not the game's input", reflect.TypeFor[I]())
			}
			return nil
		})
		rules := ecs.Extension[input.Rules](g)
		rules.Validators = append(rules.Validators, func(w *ecs.World, seat *ecs.Seat, value []byte) bool {
			return check(w, seat, (*I)(unsafe.Pointer(unsafe.SliceData(value))))
		})
		return nil
	}
}

// Bounds is how a player may move in the casual tier.
type Bounds = input.Bounds

// Casual puts a game in the casual tier: each client moves the entity that it
// controls, with [ecs.Client] systems, and sends its [ecs.ClientOwned] components.
// P, one of those, is its position, and must keep within bounds. A move that does
// not is undone, and raises the seat's Suspicion.
//
// Without Casual a game is competitive: the server simulates all movement.
func Casual[P any](bounds Bounds) ecs.Option {
	return func(g *ecs.Game) error {
		g.Finally(func(g *ecs.Game) error {
			position, err := g.Lookup(reflect.TypeFor[P]())
			if err != nil {
				return err
			}
			if !(bounds.Speed > 0) || !(bounds.Acceleration >= 0) || !(bounds.Teleport >= 0) {
				return errors.New("systems.Casual needs a Speed above zero, and no negative bound")
			}
			return ecs.Extension[input.Rules](g).SetCasual(g, position, bounds)
		})
		return nil
	}
}
