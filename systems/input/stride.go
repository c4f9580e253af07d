package input

import (
	"math"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// strideTicks is the span over which speed is measured, since one tick's move is mostly rounding.
	strideTicks = 6
	unknownPath = math.MaxFloat32
)

// stride holds a casual player to its acceleration.
type stride struct {
	from  ecs.Vec3
	tick  uint64
	speed float32 // the most that it can have had then
	path  float32 // travelled since; unknownPath once a move is missing
}

// extend adds a move, and reports whether it is within reach. A stride is judged
// by its chord and remembered by its path, so that no turn looks like a gain in speed.
func (s *stride) extend(rules *Rules, tick uint64, dt float32, to ecs.Vec3, distance float32) bool {
	seconds, slack := float32(tick-s.tick)*dt, 4*rules.rounding
	gain := rules.bounds.Acceleration * speedTolerance * seconds
	// The extra tick is for games that accelerate before they move.
	if to.Sub(s.from).Len() > s.speed*seconds+gain*(seconds+dt)/2+slack {
		return false
	}
	if s.path += distance; tick-s.tick >= strideTicks {
		*s = stride{from: to, tick: tick, speed: min((s.path+slack)/seconds+gain/2, s.speed+gain, rules.bounds.Speed*speedTolerance)}
	}
	return true
}
