package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func quantize() {
	kernel("quantize", "func(dst *[64]int32, src []byte, stride int, q *[5]uint32) uint64")
	dst, q := pointer("dst"), pointer("q")
	scale, lo, hi := broadcast(q), broadcast(q.Offset(4)), broadcast(q.Offset(8))
	offset, laneMask := broadcast(q.Offset(12)), broadcast(q.Offset(16))
	next := strided(slice("src"), Load(Param("stride"), GP64()))

	Store(mask(func(i int) VecVirtual {
		v := next()
		nonFinite := apply(VSUBPS, v, v) // NaN unless v is finite
		VCMPPS(unordered, nonFinite, nonFinite, nonFinite)
		VANDNPS(v, nonFinite, v)
		VMULPS(scale, v, v)
		clamp(v, lo, hi)
		VCVTPS2DQ(v, v)
		VPSUBD(offset, v, v)
		VPAND(laneMask, v, v)
		VMOVDQU(v, dst.Offset(i*vectorBytes))
		return nonFinite
	}), ReturnIndex(0))
	finish()
}

// strided returns a function that loads the next eight values, which lie stride
// bytes apart. With VPGATHERDD in place of the inserts, the kernel takes 1.75
// times as long on Zen 5.
func strided(src Mem, stride Register) func() VecVirtual {
	triple := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	four := func() VecVirtual {
		v := YMM()
		VMOVD(src, v.AsX())
		VPINSRD(U8(1), src.Idx(stride, 1), v.AsX(), v.AsX())
		VPINSRD(U8(2), src.Idx(stride, 2), v.AsX(), v.AsX())
		VPINSRD(U8(3), src.Idx(triple, 1), v.AsX(), v.AsX())
		LEAQ(src.Idx(stride, 4), src.Base)
		return v
	}
	return func() VecVirtual {
		low, high := four(), four()
		VINSERTI128(U8(1), high.AsX(), low, low)
		return low
	}
}

func differ() {
	kernel("differ", "func(a, b [][64]int32) uint64")
	a, b := slice("a"), slice("b")
	var changed [vectors]VecVirtual
	for i := range changed {
		changed[i] = zero()
	}

	repeat("a", func() {
		for i, bits := range changed {
			v := load(a.Offset(i * vectorBytes))
			VPXOR(b.Offset(i*vectorBytes), v, v)
			VPOR(v, bits, bits)
		}
		ADDQ(U32(rowBytes), a.Base)
		ADDQ(U32(rowBytes), b.Base)
	})

	none := zero()
	same := mask(func(i int) VecVirtual {
		VPCMPEQD(none, changed[i], changed[i])
		return changed[i]
	})
	NOTQ(same)
	Store(same, ReturnIndex(0))
	finish()
}

func equal() {
	kernel("equal", "func(row *[64]int32, v int32) uint64")
	row, v := pointer("row"), scalar("v")
	Store(mask(func(i int) VecVirtual {
		same := YMM()
		VPCMPEQD(row.Offset(i*vectorBytes), v, same)
		return same
	}), ReturnIndex(0))
	finish()
}
