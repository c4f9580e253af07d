package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	unordered      = U8(0x03) // either side is NaN
	lessOrEqual    = U8(0x12) // false for NaN
	greaterOrEqual = U8(0x1d) // likewise
)

// vec3 holds the x, y and z of eight points.
type vec3 [3]VecVirtual

func within() {
	kernel("within", "func(p *[3][64]float32, center *[3]float32, radiiSquared []float32, masks []uint64)")
	p, center := pointer("p"), point("center")
	var squared [vectors]VecVirtual
	for i := range squared {
		squared[i] = lengthSquared(relative(p, i, center))
	}

	radii, masks := slice("radiiSquared"), slice("masks")
	repeat("radiiSquared", func() {
		limit := broadcast(radii)
		MOVQ(mask(func(i int) VecVirtual { return atMost(squared[i], limit) }), masks)
		ADDQ(U8(4), radii.Base)
		ADDQ(U8(8), masks.Base)
	})
	finish()
}

func distances() {
	kernel("distances", "func(dst *[64]float32, p *[3][64]float32, center *[3]float32)")
	dst, p, center := pointer("dst"), pointer("p"), point("center")
	for i := range vectors {
		squared, nan := lengthSquared(relative(p, i, center)), YMM()
		VCMPPS(unordered, squared, squared, nan)
		VORPS(nan, squared, squared) // every NaN becomes the one with all bits set
		VMOVUPS(squared, dst.Offset(i*vectorBytes))
	}
	finish()
}

func nearSegment() {
	kernel("nearSegment", "func(p *[3][64]float32, origin, direction *[3]float32, length, radiusSquared float32) uint64")
	p, origin, direction := pointer("p"), point("origin"), point("direction")
	Store(mask(func(i int) VecVirtual {
		offset := relative(p, i, origin)
		along := dot(offset, direction)
		clamp(along, zero(), scalar("length")) // loaded each time, or the sixteen registers run out
		for axis, v := range offset {
			VSUBPS(apply(VMULPS, along, direction[axis]), v, v)
		}
		return atMost(lengthSquared(offset), scalar("radiusSquared"))
	}), ReturnIndex(0))
	finish()
}

// point fills a vec3 with a *[3]float32 parameter.
func point(name string) (v vec3) {
	from := pointer(name)
	for axis := range v {
		v[axis] = broadcast(from.Offset(4 * axis))
	}
	return v
}

// relative loads vector i of the points at p, less origin.
func relative(p Mem, i int, origin vec3) (v vec3) {
	for axis := range v {
		v[axis] = apply(VSUBPS, load(p.Offset(axis*rowBytes+i*vectorBytes)), origin[axis])
	}
	return v
}

func dot(a, b vec3) VecVirtual {
	sum := apply(VMULPS, a[0], b[0])
	VADDPS(apply(VMULPS, a[1], b[1]), sum, sum)
	VADDPS(apply(VMULPS, a[2], b[2]), sum, sum)
	return sum
}

func lengthSquared(v vec3) VecVirtual { return dot(v, v) }

func atMost(v, limit VecVirtual) VecVirtual {
	result := YMM()
	VCMPPS(lessOrEqual, limit, v, result)
	return result
}
