package client

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replication"
)

// Latest returns the entities in view exactly as the newest snapshots left them,
// with no prediction or interpolation. It is for debugging and tests, and takes
// time for every entity in view at each call.
func (v *View) Latest() *ecs.World {
	mirror := v.client.mirror
	if v.latest == nil {
		v.latest = ecs.NewEmptyWorld(v.client.game, ecs.Settings{})
	}
	for table := range ecs.Tables(v.latest) {
		for _, e := range table.Entities() {
			if mirror.Track(e) == nil {
				v.latest.Despawn(e)
			}
		}
	}
	for page := range mirror.Pages() {
		for t := range mirror.Alive(page) {
			place(v.latest, t)
		}
	}
	v.latest.Raw().SetTick(mirror.Newest() * uint64(v.client.game.Rates().TicksPerFrame()))
	return v.latest
}

// place writes a track's newest sample into a world.
func place(w *ecs.World, t *replication.Track) {
	ensure(w, t.Entity, t.Shape.Components)
	sample, _ := t.Newest()
	for _, part := range t.Shape.Parts {
		part.Plan.Dequantize(w.Raw().Bytes(t.Entity, part.Component), part.Of(sample))
	}
}
