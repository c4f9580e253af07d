package arena

import (
	"math"
	"math/rand/v2"
	"slices"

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

	// nearby gives each cell its place in districts, since many cells have the same walls.
	nearby    [cells][cells]uint16
	districts []district
	// waypoints are at eye level, in every door and wherever else it takes to see from one to the next.
	waypoints []ecs.Vec3
}

// district is the walls within reach of a cell, and the space that each denies to a player's centre.
type district struct{ walls, solids []Box }

func newMap(walls []Box, waypoints []ecs.Vec3) *Map {
	m := &Map{Walls: walls, waypoints: waypoints}
	var filed [cells][cells][]Box
	for _, wall := range walls {
		around := wall.grown(ecs.Vec3{X: reach, Y: reach})
		for x := cell(around.Min.X); x <= cell(around.Max.X); x++ {
			for y := cell(around.Min.Y); y <= cell(around.Max.Y); y++ {
				filed[x][y] = append(filed[x][y], wall)
			}
		}
	}
	for x := range filed {
		for y, walls := range &filed[x] {
			m.nearby[x][y] = m.districtOf(walls)
		}
	}
	return m
}

func (m *Map) districtOf(walls []Box) uint16 {
	if known := slices.IndexFunc(m.districts, func(d district) bool { return slices.Equal(d.walls, walls) }); known >= 0 {
		return uint16(known)
	}
	d := district{walls: walls}
	for _, wall := range walls {
		d.solids = append(d.solids, wall.grown(body))
	}
	m.districts = append(m.districts, d)
	return uint16(len(m.districts) - 1)
}

func cell(metres float32) int { return min(max(int(metres+halfWidth)/cellWidth, 0), cells-1) }

// near returns every wall within reach of a point, and maybe more.
func (m *Map) near(p ecs.Vec3) *district { return &m.districts[m.nearby[cell(p.X)][cell(p.Y)]] }

// Cast returns how far a ray goes before it meets a wall, and at most length.
// The direction has length 1.
func (m *Map) Cast(origin, direction ecs.Vec3, length float32) float32 {
	walls := m.Walls
	if length <= reach {
		walls = m.near(origin).walls
	}
	extent := extentOf(origin, direction, length)
	for i := range walls {
		if !walls[i].meets(&extent) {
			continue
		}
		if free := walls[i].cast(origin, direction, length); free < length {
			length, extent = free, extentOf(origin, direction, free)
		}
	}
	return length
}

// extentOf returns a box around a ray, with room for rounding.
func extentOf(origin, direction ecs.Vec3, length float32) Box {
	half := direction.Scale(length / 2)
	middle, abs := origin.Add(half), func(v float32) float32 { return float32(math.Abs(float64(v))) + clearance }
	return Box{middle, middle}.grown(ecs.Vec3{X: abs(half.X), Y: abs(half.Y), Z: abs(half.Z)})
}

// Sees reports whether no wall stands between two points.
func (m *Map) Sees(from, to ecs.Vec3) bool {
	line := to.Sub(from)
	return m.Cast(from, line.Unit(), line.Len()) == line.Len()
}

// slide moves a player one axis at a time, so that a wall stops only the motion into it.
func (m *Map) slide(pos *Pos, vel *Vel, dt float32) {
	from, step := ecs.Vec3(*pos), ecs.Vec3(*vel).Scale(dt)
	solids := m.near(from).solids
	pos.X += step.X
	if solid, hit := collide(solids, *pos); hit {
		pos.X, vel.X = face(from.X, solid.Min.X, solid.Max.X), 0
	}
	pos.Y += step.Y
	if solid, hit := collide(solids, *pos); hit {
		pos.Y, vel.Y = face(from.Y, solid.Min.Y, solid.Max.Y), 0
	}
	pos.Z += step.Z
	if solid, hit := collide(solids, *pos); hit {
		pos.Z, vel.Z = face(from.Z, solid.Min.Z, solid.Max.Z), 0
	}
}

// collide finds the solid that a player's centre is in.
func collide(solids []Box, pos Pos) (solid *Box, hit bool) {
	for i := range solids {
		if solids[i].contains(ecs.Vec3(pos)) {
			return &solids[i], true
		}
	}
	return nil, false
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
		if _, hit := collide(m.near(p).solids, Pos(p)); !hit {
			return p
		}
	}
}

func (b Box) grown(by ecs.Vec3) Box { return Box{b.Min.Sub(by), b.Max.Add(by)} }

func (b *Box) meets(o *Box) bool {
	return b.Min.X < o.Max.X && b.Max.X > o.Min.X && b.Min.Y < o.Max.Y && b.Max.Y > o.Min.Y && b.Min.Z < o.Max.Z && b.Max.Z > o.Min.Z
}

// contains leaves out the surface, so that one can walk on it.
func (b *Box) contains(p ecs.Vec3) bool {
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
