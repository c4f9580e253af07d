package simd

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	nan      = float32(math.NaN())
	infinity = float32(math.Inf(1))

	metres = Quantizer{Scale: 64, Lo: -32768, Hi: 32768, Offset: -32768, Mask: -1}
	turns  = Quantizer{Scale: 1024, Lo: -1 << 30, Hi: 1 << 30, Mask: 1023}
)

// page puts the given points first and leaves the other entities absent.
func page(points ...[3]float32) *Points {
	var p Points
	for i := range pageSize {
		p[0][i] = nan
	}
	for i, point := range points {
		p[0][i], p[1][i], p[2][i] = point[0], point[1], point[2]
	}
	return &p
}

func TestQuantizeRoundsClampsAndWraps(t *testing.T) {
	for name, c := range map[string]struct {
		q         Quantizer
		v         float32
		lane      int32
		nonFinite uint64
	}{
		"a step":            {q: metres, v: 1.0 / 64, lane: 32769},
		"tie down to even":  {q: metres, v: 2.5 / 64, lane: 32770},
		"tie up to even":    {q: metres, v: 3.5 / 64, lane: 32772},
		"negative tie":      {q: metres, v: -2.5 / 64, lane: 32766},
		"denormal":          {q: metres, v: math.SmallestNonzeroFloat32, lane: 32768},
		"below the range":   {q: metres, v: -513, lane: 0},
		"product overflows": {q: metres, v: math.MaxFloat32, lane: 65536},
		"NaN":               {q: metres, v: nan, lane: 32768, nonFinite: 1},
		"infinity":          {q: metres, v: -infinity, lane: 32768, nonFinite: 1},
		"NaN, 0 not in range": {
			q: Quantizer{Scale: 1, Lo: 5, Hi: 9, Mask: -1}, v: nan, lane: 5, nonFinite: 1,
		},
		"negative angle": {q: turns, v: -0.25, lane: 768},
		"several turns":  {q: turns, v: 3.5, lane: 512},
	} {
		t.Run(name, func(t *testing.T) {
			const at, stride = 41, 12
			values := [pageSize]float32{at: c.v}
			var row Row
			nonFinite := Quantize(&row, field(stride, func(i int) float32 { return values[i] }), stride, &c.q)
			assert.Equal(t, c.lane, row[at])
			assert.Equal(t, c.lane, c.q.One(c.v))
			assert.Equal(t, c.nonFinite<<at, nonFinite)
		})
	}
}

func TestMaskBitsFollowEntityOrder(t *testing.T) {
	for i := range pageSize {
		rows := make([]Row, 3)
		rows[i%3][i] = 7
		assert.Equal(t, uint64(1)<<i, Differ(rows, make([]Row, 3)))
		assert.Equal(t, uint64(1)<<i, Equal(&rows[i%3], 7))
	}
	assert.Zero(t, Differ(nil, nil))
}

func TestWithinIncludesTheBoundaryButNoAbsentEntity(t *testing.T) {
	p, center := page([3]float32{1, 1, 1}, [3]float32{3, 4, 7}, [3]float32{1, 1, 101}), [3]float32{1, 1, 1}
	masks := []uint64{9, 9, 9, 9, 9}
	Within(p, center, []float32{0, 48.99, 49, infinity}, masks)
	assert.Equal(t, []uint64{0b001, 0b001, 0b011, 0b111, 9}, masks)

	var squared [64]float32
	Distances(&squared, p, center)
	assert.Equal(t, []float32{0, 49, 10000}, squared[:3])
	assert.True(t, math.IsNaN(float64(squared[3])))
}

func TestNearSegmentIsACapsule(t *testing.T) {
	p := page(
		[3]float32{1, 5, 2}, [3]float32{1, 5, 2.1}, // beside it
		[3]float32{1, -2, 0}, [3]float32{1, -2.1, 0}, // behind its start
		[3]float32{1, 12, 0}, [3]float32{2.5, 11.5, 0}, // past its end
	)
	assert.Equal(t, uint64(0b010101), NearSegment(p, [3]float32{1, 0, 0}, [3]float32{0, 1, 0}, 10, 4))
}

func TestShortSlicesPanic(t *testing.T) {
	var row Row
	src := make([]byte, 63*8+4)
	assert.NotPanics(t, func() { Quantize(&row, src, 8, &metres) })
	assert.Panics(t, func() { Quantize(&row, src[1:], 8, &metres) })
	assert.Panics(t, func() { Quantize(&row, src[:3], 0, &metres) })
	assert.Panics(t, func() { Quantize(&row, src, -8, &metres) })
	assert.Panics(t, func() { Quantize(&row, src, math.MaxInt/63+1, &metres) })
	assert.Panics(t, func() { Differ(make([]Row, 2), make([]Row, 1)) })
	assert.Panics(t, func() { Within(page(), [3]float32{}, []float32{1, 2}, make([]uint64, 1)) })
}

func TestArgumentsStayOnTheStack(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var (
			rows    [2]Row
			src     [256]byte
			p       Points
			squared [64]float32
			masks   [1]uint64
		)
		Quantize(&rows[0], src[:], 4, &Quantizer{})
		Differ(rows[:1], rows[1:])
		Equal(&rows[0], 0)
		Within(&p, [3]float32{}, []float32{1}, masks[:])
		Distances(&squared, &p, [3]float32{})
		NearSegment(&p, [3]float32{}, [3]float32{1}, 1, 1)
	}))
}
