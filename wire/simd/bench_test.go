package simd

import (
	"slices"
	"testing"
)

// BenchmarkKernels times each kernel as this machine runs it, beside its twin.
func BenchmarkKernels(b *testing.B) {
	const stride = 20
	var (
		s                 = newSource()
		ordinary          = func(int) float32 { return float32(s.NormFloat64() * 100) }
		src               = field(stride, ordinary)
		before, after     = s.rows(5), s.rows(5)
		center, direction = [3]float32{1, 2, 3}, [3]float32{0.6, 0, 0.8}
		radii             = []float32{1600, 1936, 40000, 48400}
		masks             = make([]uint64, len(radii))
		p                 Points
		row               Row
		squared           [pageSize]float32
		sink              uint64
	)
	for i := range pageSize {
		p[0][i], p[1][i], p[2][i] = ordinary(i), ordinary(i), ordinary(i)
	}
	compare := func(name string, kernel, twin func()) {
		b.Run(name+"/kernel", repeatedly(kernel))
		b.Run(name+"/twin", repeatedly(twin))
	}
	compare("Quantize",
		func() { sink = Quantize(&row, src, stride, &metres) },
		func() { sink = quantizeGo(&row, src, stride, &metres) })
	compare("Differ5Rows",
		func() { sink = Differ(before, after) },
		func() { sink = differGo(before, after) })
	compare("Equal",
		func() { sink = Equal(&before[0], 0) },
		func() { sink = equalGo(&before[0], 0) })
	compare("Within4Radii",
		func() { Within(&p, center, radii, masks) },
		func() { withinGo(&p, &center, radii, masks) })
	compare("Distances",
		func() { Distances(&squared, &p, center) },
		func() { distancesGo(&squared, &p, &center) })
	compare("NearSegment",
		func() { sink = NearSegment(&p, center, direction, 100, 400) },
		func() { sink = nearSegmentGo(&p, &center, &direction, 100, 400) })
	wedges := slices.Repeat([]Wedge{{1, 10, Line{-0.5, 0}, Line{0.5, 0}}}, 4)
	compare("In4Wedges",
		func() { sink = InWedges(&p[0], &p[1], wedges) },
		func() { sink = inWedgesGo(&p[0], &p[1], wedges) })
	packet := make([]byte, 250)
	compare("Shift250Bytes",
		func() { Shift(packet, src, 3) },
		func() { shiftGo(packet, src, 3) })
	_ = sink
}

func repeatedly(call func()) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			call()
		}
	}
}
