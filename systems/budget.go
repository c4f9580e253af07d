package systems

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
)

// Unlimited is the [Budget] of a game that wants none.
const Unlimited = stream.Unlimited

// Budget sets the most bytes that one client is sent in any second, IP and UDP
// headers included; the default is 20,000. When more is due, near and heavy
// entities go first, and the longer one waits the sooner it goes.
func Budget(bytesPerSecond int) ecs.Option {
	return func(g *ecs.Game) error {
		if bytesPerSecond < stream.MinBudget {
			return fmt.Errorf("a budget of %d bytes a second is below the least that works, %d", bytesPerSecond, stream.MinBudget)
		}
		ecs.Extension[stream.Limits](g).BytesPerSecond = min(bytesPerSecond, Unlimited)
		return nil
	}
}
