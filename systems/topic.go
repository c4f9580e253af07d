package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/topic"
)

// Topic declares T as a message between a game's sessions, and the function that
// takes each, between ticks, with the id of the session that it came from.
// It travels as JSON under the name of its type.
func Topic[T any](handle func(w *ecs.World, from string, message T)) ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return topic.Declare(g, handle)
	}
}

// Publish sends a message to every running session of the game, this one included.
// Each gets it at most once, and in the order in which this session published. It
// fails on a message over 4 KiB, and panics unless the game declares T with [Topic].
func Publish[T any](w *ecs.World, message T) error {
	if !progress.Served {
		return nil
	}
	encoded, err := topic.Encode(w.Game(), message)
	if send := topic.Of(w).Send; err == nil && send != nil {
		send(encoded)
	}
	return err
}
