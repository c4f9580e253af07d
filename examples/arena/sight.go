package arena

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	// sightSpeed is a run, and the push of a rocket averaged over the look-ahead.
	sightSpeed = runSpeed + 1
	// A respawn is a teleport, after which others are still drawn as they were up to this long before.
	respawnNotice = second * 3 / 10
)

// LineOfSight withholds the players that the hall's walls hide. A server runs
// Game.With(LineOfSight), and its clients need not know.
var LineOfSight = systems.LineOfSight[Stance](occluders(hall()), systems.Sight{
	Eye: eyes, Body: body, Speed: sightSpeed, Exempt: aboutToRespawn,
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

func aboutToRespawn(w *ecs.World, seat *ecs.Seat) bool {
	ghost, dead := ecs.Read[Ghost](w, seat.Viewpoint())
	return dead && ghost.RespawnAt <= w.Tick()+respawnNotice
}
