package arena

import (
	"math/rand/v2"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// The floor is at z = 0, and reaches this far from the origin in x and y.
	halfWidth = 48

	// Walls are filed in square cells, each of which lists those within reach of it.
	cellWidth = 2
	cells     = 2 * halfWidth / cellWidth
	reach     = 1.5

	// A rocket stops this far short of a wall, so that it explodes in the open.
	clearance = 0.125
)

// Box is a solid whose faces lie along the axes.
type Box struct{ Min, Max ecs.Vec3 }

// Map is all that stands still. It is closed: its walls include a floor and a roof.
type Map struct {
	Walls []Box

	nearby [cells][cells][]Box
	// waypoints are at eye level, in every door and wherever else it takes to see from one to the next.
	waypoints []ecs.Vec3
}

func newMap(walls []Box, waypoints []ecs.Vec3) *Map {
	m := &Map{Walls: walls, waypoints: waypoints}
	for _, wall := range walls {
		around := wall.grown(ecs.Vec3{X: reach, Y: reach})
		for x := cell(around.Min.X); x <= cell(around.Max.X); x++ {
			for y := cell(around.Min.Y); y <= cell(around.Max.Y); y++ {
				m.nearby[x][y] = append(m.nearby[x][y], wall)
			}
		}
	}
	return m
}

func cell(metres float32) int { return min(max(int(metres+halfWidth)/cellWidth, 0), cells-1) }

// near returns every wall within reach of a point, and maybe more.
func (m *Map) near(p ecs.Vec3) []Box { return m.nearby[cell(p.X)][cell(p.Y)] }

// Cast returns how far a ray goes before it meets a wall, and at most length.
// The direction has length 1.
func (m *Map) Cast(origin, direction ecs.Vec3, length float32) float32 {
	walls := m.Walls
	if length <= reach {
		walls = m.near(origin)
	}
	for i := range walls {
		length = walls[i].cast(origin, direction, length)
	}
	return length
}

// Sees reports whether no wall stands between two points.
func (m *Map) Sees(from, to ecs.Vec3) bool {
	line := to.Sub(from)
	return m.Cast(from, line.Unit(), line.Len()) == line.Len()
}

// slide moves a player one axis at a time, so that a wall stops only the motion into it.
func (m *Map) slide(pos *Pos, vel *Vel, dt float32) {
	from, step := ecs.Vec3(*pos), ecs.Vec3(*vel).Scale(dt)
	walls := m.near(from)
	pos.X += step.X
	if solid, hit := collide(walls, *pos); hit {
		pos.X, vel.X = face(from.X, solid.Min.X, solid.Max.X), 0
	}
	pos.Y += step.Y
	if solid, hit := collide(walls, *pos); hit {
		pos.Y, vel.Y = face(from.Y, solid.Min.Y, solid.Max.Y), 0
	}
	pos.Z += step.Z
	if solid, hit := collide(walls, *pos); hit {
		pos.Z, vel.Z = face(from.Z, solid.Min.Z, solid.Max.Z), 0
	}
}

// collide finds a wall that a player overlaps, and returns the space that it denies to the player's centre.
func collide(walls []Box, pos Pos) (solid Box, hit bool) {
	for _, wall := range walls {
		if solid := wall.grown(body); solid.contains(ecs.Vec3(pos)) {
			return solid, true
		}
	}
	return Box{}, false
}

// face returns the end of a span that one meets on coming from outside it.
func face(from, low, high float32) float32 {
	if from <= low {
		return low
	}
	return high
}

// anywhere returns a place on the floor where a player fits.
func (m *Map) anywhere(random *rand.Rand) ecs.Vec3 {
	for {
		p := ecs.Vec3{X: halfWidth * (2*random.Float32() - 1), Y: halfWidth * (2*random.Float32() - 1), Z: body.Z}
		if _, hit := collide(m.near(p), Pos(p)); !hit {
			return p
		}
	}
}

func (b Box) grown(by ecs.Vec3) Box { return Box{b.Min.Sub(by), b.Max.Add(by)} }

// contains leaves out the surface, so that one can walk on it.
func (b Box) contains(p ecs.Vec3) bool {
	return p.Z < b.Max.Z && p.Z > b.Min.Z && p.X > b.Min.X && p.X < b.Max.X && p.Y > b.Min.Y && p.Y < b.Max.Y
}

// cast is [Map.Cast] for one box: a ray is inside it while between its faces on every axis.
func (b *Box) cast(origin, direction ecs.Vec3, length float32) float32 {
	low, high := b.Min.Sub(origin).Array(), b.Max.Sub(origin).Array()
	enter, exit := float32(0), length
	for axis, rate := range direction.Array() {
		// A rate of zero gives infinities, which are right, or on a face NaN, which misses.
		a, b := low[axis]/rate, high[axis]/rate
		if enter, exit = max(enter, min(a, b)), min(exit, max(a, b)); !(enter < exit) {
			return length
		}
	}
	return enter
}
