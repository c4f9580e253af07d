package systems

import (
	"runtime"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/command"
)

// Command declares a struct that operators may send to a session through the
// admin API, as JSON. handle runs between ticks, and is recorded for replays. Its
// error refuses the command, and is shown to the sender.
func Command[T any](name string, handle func(w *ecs.World, command T) error) ecs.Option {
	return func(g *ecs.Game) error {
		if runtime.GOOS == "js" { // a browser need not download the means
			return nil
		}
		return command.Declare(g, name, handle)
	}
}
