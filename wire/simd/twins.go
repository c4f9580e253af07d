package simd

import (
	"encoding/binary"
	"math"
)

// The twins convert every product to float32 before adding it. That forbids
// the compiler to fuse the two into one instruction, which rounds differently.

func quantizeGo(dst *Row, src []byte, stride int, q *Quantizer) (nonFinite uint64) {
	for i := range dst {
		v := math.Float32frombits(binary.LittleEndian.Uint32(src[i*stride:]))
		dst[i] = q.One(v)
		nonFinite |= bit(i, !finite(v))
	}
	return nonFinite
}

func differGo(a, b []Row) (mask uint64) {
	for r := range a {
		rowA, rowB := &a[r], &b[r]
		if *rowA == *rowB {
			continue
		}
		for i := range rowA {
			mask |= bit(i, rowA[i] != rowB[i])
		}
	}
	return mask
}

func equalGo(row *Row, v int32) (mask uint64) {
	for i := range row {
		mask |= bit(i, row[i] == v)
	}
	return mask
}

func withinGo(p *Points, center *[3]float32, radiiSquared []float32, masks []uint64) {
	var squared [pageSize]float32
	distancesGo(&squared, p, center)
	for k, limit := range radiiSquared {
		var mask uint64
		for i := range squared {
			mask |= bit(i, squared[i] <= limit)
		}
		masks[k] = mask
	}
}

func distancesGo(dst *[pageSize]float32, p *Points, center *[3]float32) {
	for i := range dst {
		squared := lengthSquared(p.from(center, i))
		if math.IsNaN(float64(squared)) {
			// Processors disagree on the payload of a computed NaN.
			squared = math.Float32frombits(math.MaxUint32)
		}
		dst[i] = squared
	}
}

func nearSegmentGo(p *Points, origin, direction *[3]float32, length, radiusSquared float32) (mask uint64) {
	dx, dy, dz := direction[0], direction[1], direction[2]
	for i := range pageSize {
		x, y, z := p.from(origin, i)
		along := clamp(float32(x*dx)+float32(y*dy)+float32(z*dz), 0, length)
		squared := lengthSquared(x-float32(along*dx), y-float32(along*dy), z-float32(along*dz))
		mask |= bit(i, squared <= radiusSquared)
	}
	return mask
}

// from returns point i relative to origin.
func (p *Points) from(origin *[3]float32, i int) (x, y, z float32) {
	return p[0][i] - origin[0], p[1][i] - origin[1], p[2][i] - origin[2]
}

func lengthSquared(x, y, z float32) float32 {
	return float32(x*x) + float32(y*y) + float32(z*z)
}

// bit returns a mask with bit i set or clear. It compiles without a branch.
func bit(i int, set bool) uint64 {
	var b uint64
	if set {
		b = 1
	}
	return b << (i & (pageSize - 1))
}
