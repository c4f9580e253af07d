package systems_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// A player gets what is near it, and the flag wherever it is.
func Example() {
	type Position struct{ X, Y float32 }
	type Flag struct{}
	game := ecs.Define("capture",
		ecs.Component[Position](), ecs.Component[Flag](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Position{})) }),

		systems.Interest[Position](systems.Ring{Radius: 30, Hz: 20}, systems.Ring{Radius: 100, Hz: 5}),
		systems.Always[Flag](),
		systems.Budget(8000),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{}) // in a test, pass its t
	world := match.World()
	nearTree, farTree, flag := world.Spawn(Position{X: 80}), world.Spawn(Position{X: 900}), world.Spawn(Position{X: 900}, Flag{})
	player := match.Join(client.Bot{})
	match.Run(time.Second)

	view := player.View().Latest()
	fmt.Println("near tree:", view.Alive(nearTree))
	fmt.Println("far tree:", view.Alive(farTree))
	fmt.Println("flag:", view.Alive(flag))
	// Output:
	// near tree: true
	// far tree: false
	// flag: true
}
