package systems

import (
	"errors"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replication"
)

// Snapshot is what one player was sent in one frame. It is valid until the pass returns.
type Snapshot = replication.Snapshot

// AfterSnapshot declares a pass that runs on the server after each player's snapshot has been
// sent, to measure or audit it. It must not change the world, since a replay does not run it.
func AfterSnapshot(pass func(w *ecs.World, sent Snapshot)) ecs.Option {
	return func(g *ecs.Game) error {
		if pass == nil {
			return errors.New("AfterSnapshot needs a function")
		}
		passes := ecs.Extension[replication.Passes](g)
		*passes = append(*passes, pass)
		return nil
	}
}
