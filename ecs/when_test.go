package ecs_test

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
)

func ExampleServerWhen() {
	started := func(w *ecs.World) bool { return w.Tick() > 2 }
	game := ecs.Define("race", ecs.ServerWhen(started, func(w *ecs.World) { fmt.Println("racing in tick", w.Tick()) }))

	w := ecs.NewWorld(game, ecs.Settings{})
	for range 3 {
		w.Step()
	}
	// Output: racing in tick 3
}
