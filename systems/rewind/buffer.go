package rewind

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/simd"
)

// buffer is one page's positions in the recent frames, exactly as clients decode them.
type buffer struct {
	newest  simd.Points
	changed uint64 // the frame since which newest has held
	past    *past  // nil until something in the page moves
}

type past struct {
	points [ecs.FrameRing]simd.Points
	// strides holds the furthest that any entity moved into each frame.
	strides [ecs.FrameRing]float32
	// peaks holds each entity's longest stride, squared, in this turn of the ring and in the one before.
	peaks [2][wire.PageSize]float32
}

func (b *buffer) at(frame uint64) *simd.Points {
	if frame >= b.changed || b.past == nil {
		return &b.newest
	}
	return &b.past.points[frame%ecs.FrameRing]
}

func pointOf(points *simd.Points, slot int) ecs.Vec3 {
	return ecs.Vec3{X: points[0][slot], Y: points[1][slot], Z: points[2][slot]}
}

func setPoint(points *simd.Points, slot int, at ecs.Vec3) {
	points[0][slot], points[1][slot], points[2][slot] = at.X, at.Y, at.Z
}

// travel returns the furthest that any entity can have moved from one frame to a later one.
func (b *buffer) travel(from, to uint64) (distance float32) {
	for frame := from + 1; b.past != nil && frame <= min(to, b.changed); frame++ {
		distance += b.past.strides[frame%ecs.FrameRing]
	}
	return distance
}

// near returns the slots that may have touched a ray from the first frame to the last, or
// in so many frames of extrapolation, by where they were in the middle one. Those that
// pass are tested again by their own speeds, since one rocket thickens the ray for all.
func (b *buffer) near(slots uint64, ray *ecs.Ray, middle, first, last uint64, beyond float32) uint64 {
	margin, points := max(b.travel(first, middle), b.travel(middle, last)), b.at(middle)
	if beyond > 0 && b.past != nil {
		margin += beyond * slices.Max(b.past.strides[:])
	}
	near, frames := nearRay(points, ray, ray.Radius+margin)&slots, float32(max(middle-first, last-middle))+beyond
	for left := near; left != 0 && b.past != nil; left &= left - 1 {
		if slot := bits.TrailingZeros64(left); !within(pointOf(points, slot), ray, ray.Radius+frames*b.peak(slot)) {
			near &^= 1 << slot
		}
	}
	return near
}

// record takes in a frame in which the page changed. Slots that are fresh have
// no past, and are given their first position as one.
func (b *buffer) record(frame uint64, present, fresh uint64, position func(slot int) ecs.Vec3) {
	var next simd.Points
	var strides [wire.PageSize]float32 // squared
	var stride float32
	for slot := range next[0] {
		next[0][slot] = float32(math.NaN())
	}
	for left := present; left != 0; left &= left - 1 {
		slot := bits.TrailingZeros64(left)
		at := position(slot)
		setPoint(&next, slot, at)
		if step := at.Sub(pointOf(&b.newest, slot)); fresh>>slot&1 == 0 {
			strides[slot] = step.Dot(step)
		}
		if strides[slot] > stride {
			stride = strides[slot]
		}
	}
	if b.past == nil && stride > 0 {
		b.past, b.changed = new(past), 0
	}
	if b.past != nil {
		b.notePeaks(frame, present, fresh, &strides)
		b.extend(frame, float32(math.Sqrt(float64(stride))))
		for left := present & fresh; left != 0; left &= left - 1 {
			for i, slot := 0, bits.TrailingZeros64(left); i < ecs.FrameRing; i++ {
				setPoint(&b.past.points[i], slot, pointOf(&next, slot))
			}
		}
	}
	b.newest, b.changed = next, frame
}

func (b *buffer) notePeaks(frame, present, fresh uint64, strides *[wire.PageSize]float32) {
	peaks := &b.past.peaks
	if frame/ecs.FrameRing != b.changed/ecs.FrameRing {
		peaks[0], peaks[1] = [wire.PageSize]float32{}, peaks[0]
	}
	for ; present != 0; present &= present - 1 {
		if slot := bits.TrailingZeros64(present); fresh>>slot&1 != 0 {
			peaks[0][slot], peaks[1][slot] = 0, 0
		} else if strides[slot] > peaks[0][slot] {
			peaks[0][slot] = strides[slot]
		}
	}
}

// peak returns the furthest that an entity can have moved into any frame of the ring.
func (b *buffer) peak(slot int) float32 {
	return float32(math.Sqrt(float64(max(b.past.peaks[0][slot], b.past.peaks[1][slot]))))
}

// extend fills the past up to a frame with what has held until then.
func (b *buffer) extend(frame uint64, stride float32) {
	for held := max(b.changed, frame-min(frame, ecs.FrameRing)); held < frame; held++ {
		b.past.points[held%ecs.FrameRing] = b.newest
		b.past.strides[(held+1)%ecs.FrameRing] = 0
	}
	b.past.strides[frame%ecs.FrameRing] = stride
}
