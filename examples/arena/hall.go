package arena

import "github.com/tickwire/tickwire/ecs"

const roof = 16

// hall builds the map: a stepped hill in the middle, and four like quarters
// around it. Every step is 1 m, which a jump clears.
func hall() *Map {
	const w = halfWidth
	walls := []Box{
		box(-w, w, -w, w, -2, 0),
		box(-w, w, -w, w, roof, roof+2),
		box(-8, 8, -8, 8, 0, 1),
		box(-5, 5, -5, 5, 1, 2),
		box(-2, 2, -2, 2, 2, 3),
	}
	quarter := []Box{
		box(w, w+2, -w-2, w+2, -2, roof+2), // the outer wall
		box(11, 13, 11, 13, 0, roof),       // a pillar

		// A gate on the way to the hill.
		box(20, 21, -9, -2, 0, 4),
		box(20, 21, 2, 9, 0, 4),
		box(20, 21, -2, 2, 3, 4),

		// A balcony in the corner, with shelter below and two steps up.
		box(36, w, 36, w, 2.5, 3),
		box(36, 37, 36, 37, 0, 4),
		box(33, 36, 43, w, 0, 2),
		box(30, 33, 43, w, 0, 1),

		// A bent wall to duel around.
		box(24, 32, 23, 24, 0, 3),
		box(23, 24, 23, 31, 0, 3),

		// Crates to hide behind and to climb, and a low wall to shoot over.
		box(33, 36, -3, 0, 0, 2),
		box(33, 36, 0, 3, 0, 1),
		box(38, 41, 17, 20, 0, 2),
		box(7, 15, 33, 34, 0, 1),
	}
	for range 4 {
		walls = append(walls, quarter...)
		for i, b := range quarter {
			quarter[i] = box(-b.Max.Y, -b.Min.Y, b.Min.X, b.Max.X, b.Min.Z, b.Max.Z) // a quarter turn
		}
	}
	return newMap(walls)
}

func box(x0, x1, y0, y1, z0, z1 float32) Box {
	return Box{ecs.Vec3{X: x0, Y: y0, Z: z0}, ecs.Vec3{X: x1, Y: y1, Z: z1}}
}
