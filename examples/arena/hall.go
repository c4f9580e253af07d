package arena

import "github.com/tickwire/tickwire/ecs"

const roof = 16

// hall builds the map: a courtyard with a stepped hill, and four like wings
// around it, each of two rooms. Every step is 1 m, which a jump clears.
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

		// The wing's long wall, with a gate to the courtyard and a door to the next wing.
		box(20, 21, -21, -1.5, 0, roof),
		box(20, 21, 1.5, w-3, 0, roof),
		box(20, 21, -1.5, 1.5, 3, 4),

		// The wall between its rooms, with a door at the far end.
		box(21, w-3, 12, 13, 0, roof),

		// A balcony in the corner, with shelter below and two steps up.
		box(36, w, 36, w, 2.5, 3),
		box(36, 37, 36, 37, 0, 4),
		box(33, 36, 43, w, 0, 2),
		box(30, 33, 43, w, 0, 1),

		// A bent wall to duel around.
		box(28, 34, 25, 26, 0, 3),
		box(27, 28, 25, 31, 0, 3),

		// Crates to hide behind and to climb, and a low wall to shoot over.
		box(33, 36, -3, 0, 0, 2),
		box(33, 36, 0, 3, 0, 1),
		box(38, 41, 17, 20, 0, 2),
		box(7, 15, 33, 34, 0, 1),
	}
	// From the courtyard to the next wing: the gate, the inner door, the back room and its door.
	route := []ecs.Vec3{{X: 20.5}, {X: w - 1.5, Y: 12.5}, {X: 40, Y: 32}, {X: 20.5, Y: w - 1.5}}
	var waypoints []ecs.Vec3
	for range 4 {
		walls = append(walls, quarter...)
		for i, p := range route {
			waypoints = append(waypoints, Pos{p.X, p.Y, body.Z}.eye())
			route[i] = ecs.Vec3{X: -p.Y, Y: p.X}
		}
		for i, b := range quarter {
			quarter[i] = box(-b.Max.Y, -b.Min.Y, b.Min.X, b.Max.X, b.Min.Z, b.Max.Z) // a quarter turn
		}
	}
	return newMap(walls, waypoints)
}

func box(x0, x1, y0, y1, z0, z1 float32) Box {
	return Box{ecs.Vec3{X: x0, Y: y0, Z: z0}, ecs.Vec3{X: x1, Y: y1, Z: z1}}
}
