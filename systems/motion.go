package systems

import (
	"errors"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/motion"
)

// InterpolationDelay sets how far behind the newest snapshot a client draws
// others. The default is two snapshots, 100 ms, which hides one lost packet.
func InterpolationDelay(delay time.Duration) ecs.Option {
	return func(g *ecs.Game) error {
		if delay <= 0 || delay > 500*time.Millisecond {
			return errors.New("InterpolationDelay must be above zero and at most 500 ms")
		}
		ecs.Extension[motion.Settings](g).Delay = delay
		g.Agree("interpolation", delay)
		return nil
	}
}

// Rider is a component that carries an entity along with another, as a
// passenger. A game that uses it declares [Riding].
type Rider = motion.Rider

// Riding declares [Rider]. After each tick a rider's position is its carrier's
// plus its offset. It is visible when its carrier is, and is predicted, drawn and
// rewound wherever its carrier is, so that the two never part on any screen.
func Riding() ecs.Option {
	return func(g *ecs.Game) error {
		var rules *motion.Rules
		carry := func(w *ecs.World) { rules.Carry(w) }
		// Twice deferred, to come after the game's interest rules.
		g.Finally(func(g *ecs.Game) error {
			g.Finally(func(g *ecs.Game) error {
				if rules = motion.NewRules(g); rules.Position == nil {
					return errors.New("systems.Riding needs a position component that clients are sent")
				}
				// Not Shared: a client cannot foresee another's carrier, and so is overruled, not wrong.
				return ecs.Options(ecs.Server(carry), ecs.Client(carry))(g)
			})
			return nil
		})
		return ecs.Options(ecs.Component[Rider](), FollowOwner(func(r Rider) ecs.Entity { return r.On }))(g)
	}
}
