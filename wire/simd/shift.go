package simd

import "encoding/binary"

// MinShift is the fewest bytes that [Shift] fills.
const MinShift = 32

// Shift fills dst with the bits of src from an offset within its first byte,
// lowest first. The two must not overlap. It panics if dst is shorter than
// [MinShift], or src is not longer than dst.
func Shift(dst, src []byte, bits uint) {
	if len(dst) < MinShift || len(src) <= len(dst) {
		panic("simd: dst is too short, or src is no longer")
	}
	shift(dst, src, bits&7)
}

func shiftGo(dst, src []byte, bits uint) {
	word := func(at int) {
		low, high := binary.LittleEndian.Uint64(src[at:at+8]), binary.LittleEndian.Uint64(src[at+1:at+9])
		binary.LittleEndian.PutUint64(dst[at:at+8], low>>(bits&7)|high<<((8-bits)&15))
	}
	for at := 0; at < len(dst)-8; at += 8 {
		word(at)
	}
	word(len(dst) - 8)
}
