// Package codec packs bits, and codes quantized state as its miss from a
// prediction.
//
// [Writer] and [Reader] move bits. Their Delta methods code one component: each
// lane is extrapolated from up to three acknowledged baselines, and the miss takes
// a prefix code that is chosen by the lane's recent motion and by how the lanes
// before it missed. The coder keeps no state between calls and uses only integers,
// so a record can be encoded once and spliced into the packets of every client that
// holds the same baselines. docs/codec.md specifies the format.
package codec

// A Lane is one quantized scalar of a component: an unsigned value below
// 1<<Bits, held in an int32. Bits is 1 to 32.
type Lane struct {
	Bits uint8
	Kind Kind
}

// Kind tells the coder how a lane's values tend to move. Any value survives
// under any Kind; the right one takes fewer bits.
type Kind uint8

const (
	// Discrete suits bools, integers, enums, flags and entity ids, which mostly
	// stay as they are, and counters and timers, which tick steadily.
	Discrete Kind = iota
	// Linear suits stepped floats: positions, parts of a quaternion.
	Linear
	// Angle suits stepped angles, which wrap.
	Angle
	// Float suits the raw bits of a float32.
	Float
	// Rate suits stepped velocities, whose trends are brief.
	Rate
)

// A Row is one lane of 64 entities.
type Row = [64]int32

// Full writes the component of the entity in the given slot, with no baseline.
// It panics if now has fewer rows than there are lanes.
func (w *Writer) Full(lanes []Lane, now []Row, slot int) {
	for i, lane := range lanes {
		w.Bits(uint64(uint32(now[i][slot])), uint(lane.Bits))
	}
}

// Full reads what [Writer.Full] wrote. It panics if now is shorter than lanes.
func (r *Reader) Full(lanes []Lane, now []int32) {
	for i, lane := range lanes {
		now[i] = int32(r.Bits(uint(lane.Bits)))
	}
}
