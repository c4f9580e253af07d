package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

var (
	// ErrTruncated means that a Reader was asked for more bits than it had.
	ErrTruncated = errors.New("codec: input ends in the middle of a value")
	// ErrMalformed means that a Reader met a code that no Writer produces.
	ErrMalformed = errors.New("codec: input holds a value out of range")
)

// A Reader unpacks what a [Writer] packed. No input makes it panic or look
// beyond its buffer: past the end it yields zeros, so a caller can decode a
// whole message and check [Reader.Err] once.
type Reader struct {
	buf       []byte
	pos       uint   // bits consumed; beyond the end after an error
	tail      uint64 // the last word of buf, so that buf needs no slack
	tailPos   uint   // the bit offset of tail
	malformed bool
}

// Reset starts reading at the beginning of buf, and clears the error.
func (r *Reader) Reset(buf []byte) {
	var tail [8]byte
	at := max(len(buf)-len(tail), 0)
	copy(tail[:], buf[at:])
	*r = Reader{buf: buf, tail: binary.LittleEndian.Uint64(tail[:]), tailPos: uint(at) * 8}
}

// peek returns at least the next 57 bits.
func (r *Reader) peek() uint64 {
	if r.pos < r.tailPos {
		return binary.LittleEndian.Uint64(r.buf[r.pos>>3:]) >> (r.pos & 7)
	}
	return r.tail >> (r.pos - r.tailPos)
}

// Bits reads n <= 56 bits.
func (r *Reader) Bits(n uint) uint64 {
	v := r.peek()
	r.pos += n
	return v & (1<<(n&63) - 1)
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) != 0 }

// SkipOne reads the next bit if it is a one, and reports whether it was.
func (r *Reader) SkipOne() bool {
	if r.peek()&1 == 0 {
		return false
	}
	r.pos++
	return true
}

// Gamma reads what [Writer.Gamma] wrote. It returns 0 on an error.
func (r *Reader) Gamma() uint32 {
	zeros := uint(bits.TrailingZeros64(r.peek() | 1<<33))
	r.pos += zeros + 1
	v := r.Bits(zeros) + mask(zeros)
	if v > math.MaxUint32 || r.pos > r.end() {
		r.reject()
		return 0
	}
	return uint32(v)
}

// Left returns the number of unread bits, padding included; 0 after an error.
func (r *Reader) Left() int { return int(r.end() - min(r.pos, r.end())) }

// Err returns the first error since Reset: [ErrTruncated], [ErrMalformed] or nil.
func (r *Reader) Err() error {
	switch {
	case r.pos <= r.end():
		return nil
	case r.malformed:
		return ErrMalformed
	default:
		return ErrTruncated
	}
}

func (r *Reader) end() uint { return uint(len(r.buf)) * 8 }

// reject fails the Reader, unless it has failed already.
func (r *Reader) reject() {
	if r.pos <= r.end() {
		r.pos, r.malformed = r.end()+1, true
	}
}
