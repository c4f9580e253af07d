package ecs

import (
	"encoding/json"
	"fmt"
)

// Outside declares a kind of message that reaches a world from outside its
// ticks, such as a purchase, and the function that handles it. Messages travel as JSON.
func Outside[T any](name string, handle func(w *World, message T)) Option {
	return func(g *Game) error {
		switch {
		case handle == nil:
			return fmt.Errorf("outside message %q needs a handler", name)
		case g.outside[name] != nil:
			return fmt.Errorf("outside message %q is declared twice", name)
		}
		g.outside[name] = func(w *World, text []byte) error {
			var message T
			if err := json.Unmarshal(text, &message); err != nil {
				return fmt.Errorf("outside message %q: %w", name, err)
			}
			w.Run(func(w *World) { handle(w, message) })
			return nil
		}
		return nil
	}
}

// Deliver hands an [Outside] message to its handler. A session calls it, between
// ticks. Nothing else from outside may change a world, or replays would differ.
func (w *World) Deliver(name string, message []byte) error {
	handle := w.game.outside[name]
	if handle == nil {
		return fmt.Errorf("game %q declares no outside message %q", w.game.name, name)
	}
	w.noteDeliver(name, message)
	return handle(w, message)
}
