package ecs_test

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
)

// At the default rates, every third tick is sent to clients.
func ExamplePass() {
	say := func(text string) func(*ecs.World) { return func(*ecs.World) { fmt.Print(text) } }
	w := ecs.NewWorld(ecs.Define("stages",
		ecs.Pass(ecs.BeforeFrame, say(" frame")),
		ecs.Pass(ecs.AfterSystems, say(")")),
		ecs.Server(say("systems")),
		ecs.Pass(ecs.BeforeSystems, say("(")),
	), ecs.Settings{})
	for range 3 {
		w.Step()
	}
	// Output: (systems)(systems)(systems) frame
}
