package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/tickwire/tickwire/wire/simd"
)

const (
	// Slack is how many bytes a Writer's buffer, and the source of a Splice,
	// must have beyond their last used byte. It lets every access be a whole word.
	Slack = 8

	// maxRun is the most bits that fit one word at any offset within a byte.
	maxRun = 56
)

// A Writer packs bits, least significant first, into a buffer that the caller
// owns. Its methods panic unless the buffer holds what is written plus [Slack].
type Writer struct {
	buf  []byte
	pos  uint   // bits written
	part uint64 // the bits of the unfinished byte, which buf holds too
}

// Reset starts writing at the beginning of buf, which need not be zeroed.
func (w *Writer) Reset(buf []byte) { *w = Writer{buf: buf[:len(buf):len(buf)]} }

// Bits appends v in n bits. It needs n <= 56 and v < 1<<n.
func (w *Writer) Bits(v uint64, n uint) {
	at, used := w.pos>>3, w.pos&7
	v = w.part | v<<used
	binary.LittleEndian.PutUint64(w.buf[at:at+8], v)
	w.part = v >> ((used + n) & maxRun)
	w.pos += n
}

// Bool appends one bit.
func (w *Writer) Bool(b bool) {
	var v uint64
	if b {
		v = 1
	}
	w.Bits(v, 1)
}

// Gamma appends v in the Exp-Golomb code of order 0: one bit for 0, three for
// 1 and 2, five for 3 to 6, and so on.
func (w *Writer) Gamma(v uint32) {
	if v < uint32(len(gapCodes)) {
		w.Bits(uint64(gapCodes[v]>>8), uint(uint8(gapCodes[v])))
		return
	}
	if v < 1<<27 {
		w.Bits(GammaCode(v))
		return
	}
	x := uint64(v) + 1
	zeros := uint(bits.Len64(x)) - 1
	w.Bits(1<<zeros, zeros+1)
	w.Bits(x^1<<zeros, zeros)
}

// GammaCode returns the n bits that [Writer.Gamma] writes for v < 1<<27.
func GammaCode(v uint32) (code uint64, n uint) {
	x := uint64(v) + 1
	zeros := uint(bits.Len64(x)-1) & 31
	return (x<<1 ^ 2<<zeros | 1) << zeros, 2*zeros + 1
}

// Splice appends the n bits of src that begin at bit offset start. It panics
// unless src has [Slack] bytes beyond them.
func (w *Writer) Splice(src []byte, start, n int) {
	from, left := uint(start), uint(n)
	if left >= 8*simd.MinShift+7 {
		// Once the Writer is at a byte's start, no byte depends on the one before.
		head := -w.pos & 7
		w.Bits(load(src, from)&mask(head), head)
		from, left = from+head, left-head
		simd.Shift(w.buf[w.pos>>3:][:left>>3], src[from>>3:], from)
		w.pos, from, left = w.pos+left&^7, from+left&^7, left&7
	}
	for ; left > maxRun; from, left = from+maxRun, left-maxRun {
		w.Bits(load(src, from)&mask(maxRun), maxRun)
	}
	w.Bits(load(src, from)&mask(left), left)
}

// Len returns the number of bits written.
func (w *Writer) Len() int { return int(w.pos) }

// Truncate undoes everything written since [Writer.Len] returned bits.
func (w *Writer) Truncate(bits int) {
	w.pos = uint(bits)
	w.part = uint64(w.buf[w.pos>>3]) & mask(w.pos&7)
	w.buf[w.pos>>3] = byte(w.part)
}

// Bytes returns the written part of the buffer, padded with zeros to a whole
// byte. The buffer is always up to date, so it can be a Splice source at any time.
func (w *Writer) Bytes() []byte { return w.buf[:(w.pos+7)>>3] }

// load returns at least 57 bits of buf from a bit offset.
func load(buf []byte, pos uint) uint64 {
	at := pos >> 3
	return binary.LittleEndian.Uint64(buf[at:at+8]) >> (pos & 7)
}

// mask returns n one bits, for n < 64.
func mask(n uint) uint64 { return 1<<(n&63) - 1 }
