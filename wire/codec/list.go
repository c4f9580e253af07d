package codec

import (
	"encoding/binary"
	"math/bits"
)

// A Span is a range of a buffer's bits.
type Span struct{ Start, End uint32 }

// gapCodes holds the gamma code of each gap between slots, above a byte for its length.
var gapCodes = func() (codes [len(Row{})]uint32) {
	for gap := range codes {
		code, n := GammaCode(uint32(gap))
		codes[gap] = uint32(code<<8) | uint32(n)
	}
	return codes
}()

// SpliceList appends, for each slot in a set, the gamma of the number of slots
// skipped before it, and then its span of src. It panics as [Writer.Splice] does.
func (w *Writer) SpliceList(src []byte, spans *[len(Row{})]Span, slots uint64) {
	// This is Bits and Splice with the Writer in registers.
	buf, pos, part := w.buf, w.pos, w.part
	for next := 0; slots != 0; slots &= slots - 1 {
		slot := bits.TrailingZeros64(slots) & 63
		gap, from, end := gapCodes[(slot-next)&63], uint(spans[slot].Start), uint(spans[slot].End)
		next = slot + 1
		n := uint(uint8(gap))
		word := uint64(gap>>8) | load(src, from)<<(n&63)
		for left := end - from + n; ; {
			n = min(left, maxRun)
			part |= word & mask(n) << (pos & 7)
			binary.LittleEndian.PutUint64(buf[pos>>3:pos>>3+8], part)
			part >>= (pos&7 + n) & maxRun
			if pos, left = pos+n, left-n; left == 0 {
				break
			}
			word = load(src, end-left)
		}
	}
	w.pos, w.part = pos, part
}
