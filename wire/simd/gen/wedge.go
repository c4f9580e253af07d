package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func inWedges() {
	const fields = 6
	kernel("inWedges", "func(u, v *[64]float32, wedges [][6]float32) uint64")
	u, v, wedges := pointer("u"), pointer("v"), slice("wedges")
	var inAny [vectors]VecVirtual
	for i := range inAny {
		inAny[i] = zero()
	}

	repeat("wedges", func() {
		var w [fields]VecVirtual
		for i := range w {
			w[i] = broadcast(wedges.Offset(4 * i))
		}
		for i := range inAny {
			u, v := u.Offset(i*vectorBytes), v.Offset(i*vectorBytes)
			inside := apply(VMULPS, w[0], u)
			VCMPPS(greaterOrEqual, w[1], inside, inside)
			for side, predicate := range []U8{lessOrEqual, greaterOrEqual} {
				line := apply(VMULPS, w[2+2*side], u)
				VADDPS(w[3+2*side], line, line)
				VCMPPS(predicate, v, line, line)
				VANDPS(line, inside, inside)
			}
			VORPS(inside, inAny[i], inAny[i])
		}
		ADDQ(U8(4*fields), wedges.Base)
	})
	Store(mask(func(i int) VecVirtual { return inAny[i] }), ReturnIndex(0))
	finish()
}
