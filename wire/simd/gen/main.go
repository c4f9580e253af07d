// Command gen writes the AVX2 kernels of package simd. Run it with
// "make generate". It is a module of its own so that games do not depend on avo.
//
// Each kernel does the arithmetic of its Go twin in the same order, without
// fused multiply-adds, so that both give the same bits.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 8 // 32-bit values in a vector
	vectors     = 8 // vectors in a row
	vectorBytes = 4 * lanes
	rowBytes    = vectors * vectorBytes
)

// packOrder undoes the interleaving that the pack instructions cause.
var packOrder Mem

func main() {
	ConstraintExpr("!purego")

	packOrder = GLOBL("packOrder", RODATA|NOPTR)
	for i, from := range [lanes]U32{0, 4, 1, 5, 2, 6, 3, 7} {
		DATA(4*i, from)
	}

	quantize()
	differ()
	equal()
	within()
	distances()
	nearSegment()
	inWedges()
	shift()
	prefetch()
	Generate()
}

// kernel starts a function. Its declaration is in kernels_amd64.go.
func kernel(name, signature string) {
	TEXT(name+"AVX2", NOSPLIT, signature)
}

// finish ends a function, sparing the SSE code that follows a transition stall.
func finish() {
	VZEROUPPER()
	RET()
}

// pointer loads a pointer parameter.
func pointer(name string) Mem {
	return Mem{Base: Load(Param(name), GP64())}
}

// slice loads the address of a slice parameter's first element.
func slice(name string) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64())}
}

// scalar fills a vector with a 32-bit parameter.
func scalar(name string) VecVirtual {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(param.Addr)
}

// broadcast fills a vector with the 32 bits at from.
func broadcast(from Mem) VecVirtual {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

func zero() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// apply emits a three-operand instruction and returns "a op b" in a new vector.
func apply(op func(...Op), a VecVirtual, b Op) VecVirtual {
	result := YMM()
	op(b, a, result)
	return result
}

func load(from Mem) VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}

// clamp limits v in place. NaN becomes lo.
func clamp(v, lo, hi VecVirtual) {
	VMAXPS(lo, v, v)
	VMINPS(hi, v, v)
}

// repeat emits a loop that runs body once for each element of a slice parameter.
func repeat(name string, body func()) {
	left := Load(Param(name).Len(), GP64())
	TESTQ(left, left)
	JZ(LabelRef("done"))
	Label("next")
	body()
	DECQ(left)
	JNZ(LabelRef("next"))
	Label("done")
}

// mask turns a row of comparison results into one bit a lane. It calls compare
// for each vector in order, and may overwrite what that returns.
func mask(compare func(i int) VecVirtual) GPVirtual {
	order := load(packOrder)
	pair := func(i int) VecVirtual {
		words := compare(i)
		VPACKSSDW(compare(i+1), words, words)
		return words
	}
	half := func(i int) GPVirtual {
		bytes, bits := pair(i), GP64()
		VPACKSSWB(pair(i+2), bytes, bytes)
		VPERMD(bytes, order, bytes)
		VPMOVMSKB(bytes, bits.As32())
		return bits
	}
	low, high := half(0), half(vectors/2)
	SHLQ(U8(32), high)
	ORQ(high, low)
	return low
}
