package ecs_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

type Flat struct{ At [2]float64 }

func TestSpatialQueriesMatchBruteForce(t *testing.T) {
	for _, count := range []int{50, 3000, 100_000} {
		t.Run(fmt.Sprint("3D/", count), func(t *testing.T) {
			checkSpace(t, count, func(v ecs.Vec3) Pos { return Pos(v) }, func(p Pos) ecs.Vec3 { return ecs.Vec3(p) })
		})
		t.Run(fmt.Sprint("2D/", count), func(t *testing.T) {
			checkSpace(t, count, func(v ecs.Vec3) Flat { return Flat{[2]float64{float64(v.X), float64(v.Y)}} },
				func(f Flat) ecs.Vec3 { return ecs.Vec3{X: float32(f.At[0]), Y: float32(f.At[1])} })
		})
	}
}

func checkSpace[P any](t *testing.T, count int, place func(ecs.Vec3) P, locate func(P) ecs.Vec3) {
	w := newWorld(ecs.Component[Flat]())
	random := w.Rand()
	scatter := func(spread float32) ecs.Vec3 {
		return ecs.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}.Scale(spread)
	}
	var entities []ecs.Entity
	for range 4 {
		w.Run(func(w *ecs.World) {
			for range count / 4 {
				entities = append(entities, w.Spawn(place(scatter(400))))
			}
			for range 5 {
				w.Despawn(entities[random.IntN(len(entities))])
				ecs.Remove[P](w, entities[random.IntN(len(entities))])
				ecs.Add(w, entities[random.IntN(len(entities))], place(scatter(400)))
				if p := ecs.Get[P](w, entities[random.IntN(len(entities))]); p != nil {
					*p = place(scatter(400))
				}
			}
		})
		var points []point
		for _, e := range entities {
			if p, ok := ecs.Read[P](w, e); ok {
				points = append(points, point{e, locate(p)})
			}
		}
		space := ecs.SpaceOf[P](w)
		for _, radius := range []float32{0.3, 4, 16, 31.99, 90} {
			target := points[random.IntN(len(points))]
			at, _ := space.Position(target.Entity)
			require.Equal(t, target.at, at)
			center := target.at.Add(scatter(radius))
			checkSphere(t, space, points, center, radius)
			checkRay(t, space, points, ecs.Ray{Origin: center, Direction: target.at.Sub(center), Length: radius, Radius: radius / 20})
		}
	}
}

type point struct {
	ecs.Entity
	at ecs.Vec3
}

func isEven(e ecs.Entity) bool { return e.Index()%2 == 0 }

func checkSphere(t *testing.T, space *ecs.Space, points []point, center ecs.Vec3, radius float32) {
	var within []ecs.Entity
	var nearest ecs.Entity
	var vicinity bitset.BitSet
	space.Narrow(center, radius, vicinity.FlipRange(0, wire.MaxPages))
	best := float32(math.Inf(1))
	for _, p := range points {
		if squared := p.at.Sub(center).Dot(p.at.Sub(center)); squared <= radius*radius {
			within = append(within, p.Entity)
			require.True(t, vicinity.Test(uint(p.Index()/64)))
			if squared < best && isEven(p.Entity) {
				nearest, best = p.Entity, squared
			}
		}
	}
	slices.SortFunc(within, func(a, b ecs.Entity) int { return cmp.Compare(a.Index(), b.Index()) })
	require.Equal(t, within, slices.Collect(space.Within(center, radius)))
	require.Equal(t, nearest, space.Nearest(center, radius, isEven))
}

func checkRay(t *testing.T, space *ecs.Space, points []point, ray ecs.Ray) {
	direction, first := ray.Direction.Unit(), float64(ray.Length)
	for _, p := range points {
		offset := p.at.Sub(ray.Origin)
		along := float64(offset.Dot(direction))
		halfChord := math.Sqrt(float64(ray.Radius*ray.Radius-offset.Dot(offset)) + along*along)
		if along+halfChord >= 0 && isEven(p.Entity) { // false for the NaN of a miss
			first = min(first, max(along-halfChord, 0))
		}
	}
	hit, distance := space.Cast(ray, isEven)
	require.InDelta(t, first, distance, float64(ray.Length)/1000)
	require.Equal(t, first < float64(ray.Length), hit != 0)
}

func lineOf(count int) *ecs.World {
	w := newWorld()
	for i := range count {
		w.Spawn(Pos{X: float32(i)})
	}
	return w
}

func TestSpatialQueriesNestAndDeferChanges(t *testing.T) {
	w, pairs := lineOf(2000), 0
	space := ecs.SpaceOf[Pos](w)
	for e := range space.Within(ecs.Vec3{X: 1000}, 10) {
		at, _ := space.Position(e)
		for range ecs.SpaceOf[Pos](w).Within(at, 1) {
			pairs++
		}
		w.Despawn(e)
	}
	assert.Equal(t, 21*3, pairs)
	assert.Empty(t, slices.Collect(space.Within(ecs.Vec3{X: 1000}, 10)), "ended entities vanish before a refresh")
}

func TestSpatialQueriesTakeAnyNumber(t *testing.T) {
	w, nan, infinity := lineOf(2000), float32(math.NaN()), float32(math.Inf(1))
	w.Spawn(Pos{X: nan})
	space := ecs.SpaceOf[Pos](w)
	for radius, want := range map[float32]int{nan: 0, -1: 0, 0: 1, 1e9: 2000, infinity: 2000} {
		assert.Len(t, slices.Collect(space.Within(ecs.Vec3{}, radius)), want, radius)
	}
	assert.Zero(t, space.Nearest(ecs.Vec3{Y: nan}, 5, nil))
	hit, distance := space.Cast(ecs.Ray{Origin: ecs.Vec3{X: -10}, Direction: ecs.Vec3{X: 3}, Length: infinity, Radius: 0.5}, nil)
	assert.Equal(t, w.Raw().At(wire.PageSize), hit)
	assert.InDelta(t, 9.5, distance, 1e-6)
}

func TestSpatialQueriesAllocateNothing(t *testing.T) {
	w := lineOf(2000)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		ecs.Each(w, func(_ ecs.Entity, p *Pos) { p.Y++ })
		space := ecs.SpaceOf[Pos](w)
		for e := range space.Within(ecs.Vec3{}, 20) {
			other := func(o ecs.Entity) bool { return o != e }
			space.Nearest(ecs.Vec3{}, 20, other)
			space.Cast(ecs.Ray{Direction: ecs.Vec3{X: 1}, Length: 30, Radius: 20}, other)
		}
	}))
}
