package simd

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests hold whichever kernels this machine runs to their twins' bits.

const trials = 3000

var awkwardBits = []uint32{
	0x00000000, 0x80000000, // zeros
	0x00000001, 0x807fffff, 0x00800000, // denormals and the least normal
	0x7f7fffff, 0xff7fffff, 0x4e800000, 0xcf000000, // the greatest, 2³⁰ and -2³¹
	0x7f800000, 0xff800000, // infinities
	0x7fc00000, 0xffc00001, 0x7f800001, // quiet and signalling NaNs
}

// source draws values that favour the cases where vector and scalar code part ways.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (s source) float() float32 {
	switch s.IntN(8) {
	case 0:
		return math.Float32frombits(awkwardBits[s.IntN(len(awkwardBits))])
	case 1:
		return math.Float32frombits(s.Uint32())
	case 2, 3:
		return float32(s.IntN(4001)-2000) / 128 // every other one is a tie at a scale of 64
	default:
		return float32(s.NormFloat64() * 100)
	}
}

func (s source) vector() [3]float32 { return [3]float32{s.float(), s.float(), s.float()} }

func (s source) points() *Points {
	var p Points
	for i := range pageSize {
		p[0][i], p[1][i], p[2][i] = s.float(), s.float(), s.float()
	}
	return &p
}

func (s source) rows(n int) []Row {
	rows := make([]Row, n)
	for r := range rows {
		for i := range rows[r] {
			rows[r][i] = s.Int32N(3) << 30
		}
	}
	return rows
}

// field lays out 64 floats at a stride, with no byte to spare.
func field(stride int, value func(i int) float32) []byte {
	src := make([]byte, (pageSize-1)*stride+4)
	for i := range pageSize {
		binary.LittleEndian.PutUint32(src[i*stride:], math.Float32bits(value(i)))
	}
	return src
}

func TestQuantizeMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		lo, hi := -s.Int32N(1<<s.IntN(31)), s.Int32N(1<<s.IntN(31))
		q := Quantizer{Scale: 64, Lo: float32(lo), Hi: float32(hi), Offset: lo, Mask: -1}
		if s.IntN(2) == 0 {
			q.Scale, q.Offset, q.Mask = s.float(), s.Int32(), 1<<s.IntN(31)-1
		}
		stride := s.IntN(70)
		src := field(stride, func(int) float32 { return s.float() })

		var want, got Row
		require.Equal(t, quantizeGo(&want, src, stride, &q), Quantize(&got, src, stride, &q))
		require.Equal(t, want, got, "%+v", q)
	}
}

func TestDifferMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		a := s.rows(s.IntN(9))
		b := slices.Clone(a)
		for range s.IntN(10) * len(b) {
			b[s.IntN(len(b))][s.IntN(pageSize)] ^= 1 << s.IntN(32)
		}
		require.Equal(t, differGo(a, b), Differ(a, b))
	}
}

func TestEqualMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		row, v := &s.rows(1)[0], s.Int32N(4)<<30
		require.Equal(t, equalGo(row, v), Equal(row, v))
	}
}

func TestDistancesMatchTheirTwin(t *testing.T) {
	s := newSource()
	bits := func(squared *[pageSize]float32) (out [pageSize]uint32) {
		for i, v := range squared {
			out[i] = math.Float32bits(v)
		}
		return out
	}
	for range trials {
		p, center := s.points(), s.vector()
		var want, got [pageSize]float32
		distancesGo(&want, p, &center)
		Distances(&got, p, center)
		require.Equal(t, bits(&want), bits(&got))
	}
}

func TestWithinMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		p, center := s.points(), s.vector()
		var squared [pageSize]float32
		distancesGo(&squared, p, &center)
		// A limit at or just under a point's own distance shows an error in the last bit.
		edge := squared[s.IntN(pageSize)]
		radii := []float32{edge, math.Nextafter32(edge, 0), s.float(), s.float(), 1e4, 1e5}[:s.IntN(7)]

		var want, got [7]uint64
		withinGo(p, &center, radii, want[:])
		Within(p, center, radii, got[:])
		require.Equal(t, want, got)
	}
}

func TestNearSegmentMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		p, origin, direction, length := s.points(), s.vector(), s.vector(), s.float()
		if s.IntN(4) > 0 {
			norm := float32(math.Sqrt(float64(lengthSquared(direction[0], direction[1], direction[2]))))
			direction = [3]float32{direction[0] / norm, direction[1] / norm, direction[2] / norm}
		}
		// Bisecting to one point's own distance shows an error in the last bit.
		point := uint64(1) << s.IntN(pageSize)
		for lo, hi := uint32(0), uint32(0x7f800001); lo < hi; {
			mid := lo + (hi-lo)/2
			limit := math.Float32frombits(mid)
			want := nearSegmentGo(p, &origin, &direction, length, limit)
			require.Equal(t, want, NearSegment(p, origin, direction, length, limit))
			if want&point != 0 {
				hi = mid
			} else {
				lo = mid + 1
			}
		}
	}
}
