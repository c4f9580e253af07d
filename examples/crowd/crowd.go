// Package crowd is the workload on which Tickwire is compared with other
// servers: as many entities as seats replay recorded or generated movement, and
// every client sees all of them at 20 Hz.
package crowd

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// FrameRate is how many frames of a [Motion] make a second.
const FrameRate = 20

// Pose is where an entity is and where it looks, in metres and radians, with z up.
type Pose struct {
	X, Y, Z    float32 `net:"min=-512,max=512,step=1/64,lerp"`
	Yaw, Pitch float32 `net:"angle,step=1/1024,lerp"`
}

// Input moves nothing. Clients send it so that the server does the work of receiving it.
type Input struct {
	Forward, Strafe int8    `net:"min=-1,max=1"`
	Yaw             float32 `net:"angle"`
}

// New returns the game that plays a motion. The motion stays on the server, so a
// client may pass any other, such as new(Motion). New panics if it is nil.
func New(m *Motion) *ecs.Game {
	return ecs.Define("crowd",
		ecs.Asset(m, ecs.ServerOnly),
		ecs.Component[Pose](),
		ecs.Input[Input](),
		systems.Budget(systems.Unlimited),
		ecs.OnStart(gather),
		ecs.Server(play),
	)
}

func gather(w *ecs.World) {
	motion := ecs.AssetOf[Motion](w)
	for entity := range w.Settings().Seats {
		w.Spawn(motion.Pose(entity, 0))
	}
}

func play(w *ecs.World) {
	ticksPerFrame := uint64(w.Game().Rates().Simulate / FrameRate)
	if w.Tick()%ticksPerFrame != 0 {
		return
	}
	motion, frame, entity := ecs.AssetOf[Motion](w), int(w.Tick()/ticksPerFrame), 0
	ecs.Each(w, func(_ ecs.Entity, pose *Pose) {
		*pose = motion.Pose(entity, frame)
		entity++
	})
}
