package arena

import (
	"cmp"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	// HillRadius is how far the capture point reaches from the middle of the hall.
	HillRadius = 7

	captureSeconds = 5
	capturePoints  = 3
	captureCoins   = 25
)

// hill is a capture point, which scores for whoever stays on it long enough.
var hill = ecs.Options(
	systems.Replicated(systems.Delivery[Capture]{Hz: 5}),
	systems.Zones[Pos](ecs.With[Stance]()),
	ecs.OnStart(func(w *ecs.World) {
		systems.SetZone(w, "hill", systems.SphereShape(ecs.Vec3{Z: 2}, HillRadius))
		systems.NewReplica(w, "capture", Capture{}).Bind(w, "hill")
	}),
	systems.OnExit(func(w *ecs.World, _ string, e ecs.Entity) {
		if capture := captureOf(w); capture.Holder == e {
			*capture = Capture{}
		}
	}),
	ecs.Server(hold),
)

// Capture is the replica named "capture", which only those on the hill get.
type Capture struct {
	Holder   ecs.Entity
	Progress float32 `net:"min=0,max=1,step=1/128,deadband=0.05"`
}

func captureOf(w *ecs.World) *Capture { return systems.ReplicaNamed[Capture](w, "capture").Write(w) }

func hold(w *ecs.World) {
	capture := captureOf(w)
	onHill := systems.InZone(w, "hill")
	if len(onHill) == 0 {
		return
	}
	capture.Holder = cmp.Or(capture.Holder, onHill[0])
	if capture.Progress += w.Dt() / captureSeconds; capture.Progress >= 1 {
		capture.Progress = 0
		award(w, w.SeatOf(capture.Holder).ID(), capturePoints, captureCoins)
	}
}
