//go:build !amd64 || purego

package simd

func quantize(dst *Row, src []byte, stride int, q *Quantizer) uint64 {
	return quantizeGo(dst, src, stride, q)
}

func differ(a, b []Row) uint64 { return differGo(a, b) }

func equal(row *Row, v int32) uint64 { return equalGo(row, v) }

func within(p *Points, center *[3]float32, radiiSquared []float32, masks []uint64) {
	withinGo(p, center, radiiSquared, masks)
}

func distances(dst *[pageSize]float32, p *Points, center *[3]float32) { distancesGo(dst, p, center) }

func nearSegment(p *Points, origin, direction *[3]float32, length, radiusSquared float32) uint64 {
	return nearSegmentGo(p, origin, direction, length, radiusSquared)
}

func inWedges(u, v *[pageSize]float32, wedges []Wedge) uint64 { return inWedgesGo(u, v, wedges) }

func prefetch(*byte, uintptr) {}

func shift(dst, src []byte, bits uint) { shiftGo(dst, src, bits) }
