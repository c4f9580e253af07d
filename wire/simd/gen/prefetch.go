package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const cacheLine = 64

// prefetch needs no more than SSE, which every amd64 has.
func prefetch() {
	TEXT("prefetch", NOSPLIT, "func(start *byte, size uintptr)")
	at, end := pointer("start"), Load(Param("size"), GP64())
	ADDQ(at.Base, end)
	ANDQ(I8(-cacheLine), at.Base)
	Label("next")
	PREFETCHT0(at)
	ADDQ(U8(cacheLine), at.Base)
	CMPQ(at.Base, end)
	JB(LabelRef("next"))
	RET()
}
