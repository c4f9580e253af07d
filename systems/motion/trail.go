// Package motion says where an entity is drawn, given the samples of it that a
// client holds. It is pure, and both sides call it: the client to draw, and the
// server to see what a shooter saw. Times are in frames, with fractions.
package motion

import (
	"math"
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
)

// MaxExtrapolation is how many frames past its newest sample an entity keeps moving.
const MaxExtrapolation = 2

// Trail is the frames in which a client has samples of one entity.
type Trail struct {
	Newest uint64
	// Ages has bit n set for a sample of the frame n before Newest.
	Ages uint64
}

// Span is a state between or beyond two samples, which it names by age: the
// state of Base, with its lerp fields moved a Share of the way to Other's.
type Span struct {
	Base, Other int
	Share       float64
}

// Positions gives an entity's position in the sample of an age.
type Positions func(age int) ecs.Vec3

// At returns the position that the span stands for.
func (s Span) At(position Positions) ecs.Vec3 {
	base := position(s.Base)
	if s.Share == 0 {
		return base
	}
	return base.Add(position(s.Other).Sub(base).Scale(float32(s.Share)))
}

// olderThan returns the age of the newest sample before the one of an age, or -1.
func (t Trail) olderThan(age int) int {
	if older := t.Ages >> age >> 1; older != 0 {
		return age + 1 + bits.TrailingZeros64(older)
	}
	return -1
}

// span interpolates at a time, or extrapolates briefly past the newest sample.
// Before the oldest it is not ok, and stands for that one.
func (t Trail) span(at float64) (s Span, ok bool) {
	age := float64(t.Newest) - at
	least := int(min(max(math.Ceil(age), 0), 63))
	if t.Ages>>least == 0 {
		oldest := bits.Len64(t.Ages) - 1
		return Span{oldest, oldest, 0}, false
	}
	base := least + bits.TrailingZeros64(t.Ages>>least)
	if newer := t.Ages & (1<<base - 1); newer != 0 {
		next := bits.Len64(newer) - 1
		return Span{base, next, max(float64(base)-age, 0) / float64(base-next)}, true
	}
	if previous := t.olderThan(base); previous >= 0 {
		return Span{base, previous, -min(float64(base)-age, MaxExtrapolation) / float64(previous-base)}, true
	}
	return Span{base, base, 0}, true
}
