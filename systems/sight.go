package systems

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/sight"
)

const defaultMaxRTT = 250 * time.Millisecond

// Box is an occluder: a solid that nobody can see or walk through, whose faces
// lie along the axes. A 2D game leaves Z out.
type Box = sight.Box

// Sight describes those who look and hide, for [LineOfSight].
type Sight struct {
	// Eye reaches from the position of a seat's viewpoint to its camera.
	Eye ecs.Vec3
	// Body reaches from an entity's position to a corner of a box that holds all that is drawn of it.
	Body ecs.Vec3
	// Speed is the most that a viewer or an entity moves in a second. It is required.
	Speed float32
	// MaxRTT is the longest round trip that is allowed for, so that a client gains
	// little by delaying its acknowledgements. The default is 250 ms.
	MaxRTT time.Duration
	// Margin looks further ahead, for links with much jitter or loss.
	Margin time.Duration
	// Exempt, if set, names the seats from which nothing is withheld for now, such
	// as a spectator. It must not change the world.
	Exempt func(*ecs.World, *ecs.Seat) bool
	// Teleport, if set, tells where a seat's viewpoint is going to jump to, and in
	// which tick, or tick zero for nowhere. Just in time, the seat is also sent
	// what can be seen from there. It must not change the world.
	Teleport func(*ecs.World, *ecs.Seat) (to ecs.Vec3, tick uint64)
}

// LineOfSight withholds the enemies that occluders hide from a player, so that a
// wall hack has nothing to show. An enemy has a Kind, is neither the player's
// own nor on its team, and is not [Always] in view. What follows it by
// [FollowOwner] goes with it. Enemies are sent early enough, for the player's
// latency, that none appears late.
//
// A game has at most one, with at most 1,024 occluders, and needs an [Interest].
// Clients need not declare it.
func LineOfSight[Kind any](occluders []Box, s Sight) ecs.Option {
	return func(g *ecs.Game) error {
		// Once more deferred, it runs after Interest, wherever that is declared.
		g.Finally(rule[Kind](func(rules *interest.Rules, kind *ecs.ComponentInfo, _ ecs.Rates) error {
			if err := s.declare(g, rules.Position(), kind.ID, occluders); err != nil {
				return fmt.Errorf("LineOfSight of %s: %w", kind.Type, err)
			}
			return nil
		}))
		return nil
	}
}

func (s Sight) declare(g *ecs.Game, position *ecs.ComponentInfo, kind ecs.ComponentID, boxes []Box) error {
	declared := ecs.Extension[interest.Occlusion](g)
	switch {
	case position == nil:
		return errors.New("it needs an Interest, which names the position component")
	case declared.Occluders != nil:
		return errors.New("a game has one LineOfSight")
	case !(s.Speed > 0 && finite(s.Speed)):
		return fmt.Errorf("its Speed must be positive and finite, not %g", s.Speed)
	case !finite(s.Eye.Len()):
		return fmt.Errorf("its Eye must be finite, not %+v", s.Eye)
	case !finite(s.Body.Len()) || min(s.Body.X, s.Body.Y, s.Body.Z) < 0:
		return fmt.Errorf("its Body must be finite and not negative, not %+v", s.Body)
	case s.MaxRTT < 0 || s.Margin < 0:
		return fmt.Errorf("its MaxRTT (%v) and Margin (%v) must not be negative", s.MaxRTT, s.Margin)
	}
	axes, err := position.Axes()
	if err != nil {
		return err
	}
	flat := len(axes) == 2
	if flat {
		s.Eye.Z = 0
	}
	stride := s.Speed / float32(g.Rates().Replicate) // how far a body gets before the next frame
	occluders, err := sight.New(boxes, s.Body.Add(ecs.Vec3{X: stride, Y: stride, Z: stride}), flat)
	// A client's clock leads by the rest of an input packet, and by those whose loss it allows for.
	lead := time.Duration((1+input.MaxLost)*g.Rates().TicksPerInput()-1) * time.Second / time.Duration(g.Rates().Simulate)
	*declared = interest.Occlusion{
		Occluders: occluders, Boxes: boxes, Kind: kind, Eye: s.Eye, Speed: s.Speed,
		Lead: lead + s.Margin, MaxRTT: cmp.Or(s.MaxRTT, defaultMaxRTT), Delay: motion.NewRules(g).Longest,
		Exempt: s.Exempt, Teleport: s.Teleport,
	}
	return err
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }
