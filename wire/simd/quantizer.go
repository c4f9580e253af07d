package simd

import "math"

// Quantizer maps a float32 to an integer lane:
//
//	q    = roundToEven(clamp(v*Scale, Lo, Hi))
//	lane = (q - Offset) & Mask
//
// A NaN or infinite v counts as 0. Lo and Hi must lie within ±2³⁰. An angle
// wraps by having a wide clamp and a narrow Mask.
type Quantizer struct {
	Scale, Lo, Hi float32
	Offset, Mask  int32
}

// One returns the lane of v.
func (q *Quantizer) One(v float32) int32 {
	if !finite(v) {
		v = 0
	}
	steps := clamp(float32(v*q.Scale), q.Lo, q.Hi)
	return (int32(math.RoundToEven(float64(steps))) - q.Offset) & q.Mask
}

func finite(v float32) bool {
	const exponent = 0x7f800000
	return math.Float32bits(v)&exponent != exponent
}

// clamp turns NaN into lo as VMAXPS does, where the built-in max would keep it.
func clamp(v, lo, hi float32) float32 {
	if !(v > lo) {
		v = lo
	}
	if !(v < hi) {
		v = hi
	}
	return v
}
