package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// shift ends with a vector that may overlap the one before, so dst needs no whole number of them.
func shift() {
	kernel("shift", "func(dst, src []byte, bits uint)")
	dst, src, last := slice("dst"), slice("src"), Load(Param("dst").Len(), GP64())
	SUBQ(U8(vectorBytes), last)

	bits, rest, down, up := Load(Param("bits"), GP64()), GP64(), XMM(), XMM()
	MOVQ(U32(8), rest)
	SUBQ(bits, rest)
	VMOVQ(bits, down)
	VMOVQ(rest, up)

	at := GP64()
	step := func() {
		low, high := load(src.Idx(at, 1)), load(src.Idx(at, 1).Offset(1))
		VPSRLQ(down, low, low)
		VPSLLQ(up, high, high)
		VPOR(high, low, low)
		VMOVDQU(low, dst.Idx(at, 1))
	}
	XORQ(at, at)
	Label("next")
	step()
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, last)
	JCS(LabelRef("next"))
	MOVQ(last, at)
	step()
	finish()
}
