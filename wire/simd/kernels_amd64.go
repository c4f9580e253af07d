//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func quantize(dst *Row, src []byte, stride int, q *Quantizer) uint64 {
	if cpu.X86.HasAVX2 {
		return quantizeAVX2(dst, src, stride, q)
	}
	return quantizeGo(dst, src, stride, q)
}

func differ(a, b []Row) uint64 {
	if cpu.X86.HasAVX2 {
		return differAVX2(a, b)
	}
	return differGo(a, b)
}

func equal(row *Row, v int32) uint64 {
	if cpu.X86.HasAVX2 {
		return equalAVX2(row, v)
	}
	return equalGo(row, v)
}

func within(p *Points, center *[3]float32, radiiSquared []float32, masks []uint64) {
	if cpu.X86.HasAVX2 {
		withinAVX2(p, center, radiiSquared, masks)
		return
	}
	withinGo(p, center, radiiSquared, masks)
}

func distances(dst *[pageSize]float32, p *Points, center *[3]float32) {
	if cpu.X86.HasAVX2 {
		distancesAVX2(dst, p, center)
		return
	}
	distancesGo(dst, p, center)
}

func nearSegment(p *Points, origin, direction *[3]float32, length, radiusSquared float32) uint64 {
	if cpu.X86.HasAVX2 {
		return nearSegmentAVX2(p, origin, direction, length, radiusSquared)
	}
	return nearSegmentGo(p, origin, direction, length, radiusSquared)
}

func inWedges(u, v *[pageSize]float32, wedges []Wedge) uint64 {
	if cpu.X86.HasAVX2 {
		return inWedgesAVX2(u, v, wedges)
	}
	return inWedgesGo(u, v, wedges)
}

func shift(dst, src []byte, bits uint) {
	if cpu.X86.HasAVX2 {
		shiftAVX2(dst, src, bits)
		return
	}
	shiftGo(dst, src, bits)
}

// quantizeAVX2 reads the fields of q in the order of their declaration.
//
//go:noescape
func quantizeAVX2(dst *Row, src []byte, stride int, q *Quantizer) uint64

//go:noescape
func differAVX2(a, b []Row) uint64

//go:noescape
func equalAVX2(row *Row, v int32) uint64

//go:noescape
func withinAVX2(p *Points, center *[3]float32, radiiSquared []float32, masks []uint64)

//go:noescape
func distancesAVX2(dst *[pageSize]float32, p *Points, center *[3]float32)

//go:noescape
func nearSegmentAVX2(p *Points, origin, direction *[3]float32, length, radiusSquared float32) uint64

// inWedgesAVX2 reads the fields of each wedge in the order of their declaration.
//
//go:noescape
func inWedgesAVX2(u, v *[pageSize]float32, wedges []Wedge) uint64

//go:noescape
func prefetch(start *byte, size uintptr)

//go:noescape
func shiftAVX2(dst, src []byte, bits uint)
