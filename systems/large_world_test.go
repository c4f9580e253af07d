package systems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestAViewerInALargeWorldSeesItsSurroundings(t *testing.T) {
	const count, side, radius = 50_000, 250, 50
	for name, shuffled := range map[string]bool{"spawned in rows": false, "spawned at random": true} {
		t.Run(name, func(t *testing.T) {
			m, p := start(t, systems.Interest[position](systems.Ring{Radius: 20, Hz: 20}, systems.Ring{Radius: radius, Hz: 5}))
			places := make([]position, count)
			for i := range places {
				places[i] = position{X: float32(i%side) * 8, Y: float32(i/side-100) * 8}
			}
			if shuffled {
				m.World().Rand().Shuffle(count, func(i, j int) { places[i], places[j] = places[j], places[i] })
			}
			trees := make([]ecs.Entity, count)
			for i, at := range places {
				trees[i] = m.World().Spawn(at)
			}
			expectAround := func(x, margin float32) {
				t.Helper()
				view := p.View().Latest()
				for i, at := range places {
					distance, seen := ecs.Vec3{X: at.X - x, Y: at.Y}.Len(), view.Alive(trees[i])
					if seen && distance > 1.1*radius+margin || !seen && distance < radius-margin {
						t.Fatalf("from %g m, a tree %g m away is seen: %t", x, distance, seen)
					}
				}
			}
			m.Run(time.Second)
			expectAround(0, 0)

			var x float32
			for step := range 600 { // 15 m/s
				x += 0.25
				moveTo(m, p.Seat().Controls(), x)
				if m.Step(); step%100 == 99 {
					expectAround(x, 10)
				}
			}
			m.Run(3 * time.Second)
			expectAround(x, 0.01)

			for _, x := range []float32{1500, -faraway, 700} {
				moveTo(m, p.Seat().Controls(), x)
				m.Run(time.Second)
				expectAround(x, 0.01)
			}
			assert.Zero(t, p.Stats().Desyncs)
		})
	}
}
