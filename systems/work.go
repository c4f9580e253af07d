package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/work"
)

// The errors of slow work that a game can tell apart.
var (
	ErrWorkPending = work.ErrPending
	ErrWorkFull    = work.ErrFull
	ErrWorkTimeout = work.ErrTimeout
)

// Work declares slow work, such as a query or an HTTP call: what [Start] asks
// for, and the function that takes each result or error, between two later
// ticks. Both types travel as JSON. The program supplies the function that does
// the work, with tickwire.Worker.
func Work[Request, Result any](done func(w *ecs.World, request Request, result Result, err error)) ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return work.Declare(g, done)
	}
}

// Start begins slow work, and does not wait. The key names it within the match;
// a restore or a migration runs pending work again under the same key. Start
// fails on a request over 64 KiB, with [ErrWorkPending] or with [ErrWorkFull],
// and then no result follows. It panics unless the game declares [Work] for the type.
func Start[Request any](w *ecs.World, key string, request Request) error {
	if !progress.Served {
		return nil
	}
	return work.Start(w, key, request)
}
