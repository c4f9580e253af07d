// Package stream frames the payloads that a session and its clients exchange,
// and paces the server's within a byte budget. A payload is a series of tagged
// sections, each written and read by the pass that owns its tag.
package stream

import (
	"errors"

	"github.com/tickwire/tickwire/wire/codec"
)

// ErrMalformed reports an authentic payload that no honest peer writes.
var ErrMalformed = errors.New("stream: malformed payload")

// Tag says what a section holds.
type Tag uint8

// TagBits is the width of a tag.
const TagBits = 3

// End ends a payload in either direction. Padding reads as End.
const End Tag = 0

// The sections that a server sends.
const (
	Records Tag = iota + 1
	Removals
	Audit
	SeatState
	InputReport
)

// The sections that a client sends.
const (
	// Inputs runs to the end of its payload.
	Inputs Tag = iota + 1
	// Resync asks for the whole view again, after a failed audit.
	Resync
	// Device says how fast the client's device is.
	Device
)

// The sections that both send.
const (
	// Unreliable is one event.
	Unreliable Tag = iota + 6
	// Chunk is a piece of a reliable channel.
	Chunk
)

// WriteTag starts a section.
func WriteTag(w *codec.Writer, tag Tag) { w.Bits(uint64(tag), TagBits) }

// ReadTag returns the next section's tag.
func ReadTag(r *codec.Reader) Tag {
	if r.Left() < TagBits {
		return End
	}
	return Tag(r.Bits(TagBits))
}

// Ticks and frames are 64 bits wide inside. On the wire they are their low 16.
const (
	counterBits = 16
	wideBits    = 48
)

// WriteCounter writes a tick or frame number that the reader knows roughly.
func WriteCounter(w *codec.Writer, counter uint64) { w.Bits(counter%(1<<counterBits), counterBits) }

// ReadCounter returns the written number that is closest to near, and not negative.
func ReadCounter(r *codec.Reader, near uint64) uint64 {
	low := r.Bits(counterBits)
	if counter := int64(near) + int64(int16(low-near)); counter >= 0 {
		return uint64(counter)
	}
	return low
}

// WriteSigned writes a number that is usually near zero.
func WriteSigned(w *codec.Writer, v int32) { w.Gamma(uint32(v<<1 ^ v>>31)) }

// ReadSigned reads what [WriteSigned] wrote.
func ReadSigned(r *codec.Reader) int32 {
	zigzag := r.Gamma()
	return int32(zigzag>>1) ^ -int32(zigzag&1)
}

// ReadFrame reads the header of a server's payload, given the newest frame so far.
func ReadFrame(r *codec.Reader, newest uint64) uint64 {
	if wide := r.Bool(); wide {
		return r.Bits(wideBits)
	}
	return ReadCounter(r, newest)
}

func writeFrame(w *codec.Writer, frame uint64, wide bool) {
	if w.Bool(wide); wide {
		w.Bits(frame, wideBits)
	} else {
		WriteCounter(w, frame)
	}
}
