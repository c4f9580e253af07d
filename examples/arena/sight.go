package arena

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	// sightSpeed is a run, and the push of a rocket averaged over the look-ahead.
	sightSpeed = runSpeed + 1
	// thrown is how much further than a run a rocket at half force carries a player between frames.
	thrown = splashPush / 2.0 / 20
)

// LineOfSight withholds the players that the hall's walls hide. A server runs
// Game.With(LineOfSight), and its clients need not know.
var LineOfSight = systems.LineOfSight[Stance](occluders(hall()), systems.Sight{
	Eye: eyes, Body: body.Add(ecs.Vec3{X: thrown, Y: thrown}), Speed: sightSpeed, Teleport: nextRespawn,
})

// occluders leaves out the furniture, over which a jump can see.
func occluders(m *Map) (boxes []systems.Box) {
	for _, wall := range m.Walls {
		if wall.Max.Z >= roof || wall.Max.Z <= 0 {
			boxes = append(boxes, systems.Box(wall))
		}
	}
	return boxes
}

// nextRespawn returns tick zero for the living.
func nextRespawn(w *ecs.World, seat *ecs.Seat) (to ecs.Vec3, tick uint64) {
	ghost, _ := ecs.Read[Ghost](w, seat.Viewpoint())
	return ghost.place, ghost.RespawnAt
}
