package wire

import (
	"encoding/binary"
	"math"
	"reflect"
)

// IsQuaternion reports whether the field is four scalars, and not one.
func (f *Field) IsQuaternion() bool { return f.coding >= smallestThree }

// Range returns the width of a ranged field's range and its step, or zeros.
func (f *Field) Range() (width, step float64) {
	if f.coding != stepped {
		return 0, 0
	}
	return f.max - f.min, f.step
}

// Value returns the number that a scalar field's first and last lanes stand for.
func (f *Field) Value(first, last int32) float64 {
	switch f.coding {
	case stepped:
		return f.fromSteps(first)
	case wrapped:
		return f.fromTurn(first)
	default:
		return f.number(join([]int32{first, last}[:f.Width]))
	}
}

// Difference returns to minus from for a scalar field, the short way round for an angle.
func (f *Field) Difference(from, to []byte) float64 {
	return f.shortWay(f.Number(to) - f.Number(from))
}

// shortWay brings an angle within half a turn of zero, and leaves other numbers.
func (f *Field) shortWay(number float64) float64 {
	if f.angle && math.Abs(number) > math.Pi {
		return math.Remainder(number, turn)
	}
	return number
}

// Distance returns how far apart two values are in a field: the greatest
// difference in any part of a float, and otherwise one unless they are equal.
func (f *Field) Distance(a, b []byte) (distance float64) {
	switch {
	case f.IsQuaternion():
		for i := range 4 {
			distance = max(distance, math.Abs(f.part(i).Number(a)-f.part(i).Number(b)))
		}
	case f.IsFloat():
		distance = math.Abs(f.Difference(a, b))
	case f.Raw(a) != f.Raw(b):
		distance = 1
	}
	return distance
}

// Shift adds to a scalar float field. An angle stays within half a turn of zero.
func (f *Field) Shift(value []byte, by float64) {
	f.SetNumber(value, f.shortWay(f.Number(value)+by))
}

// Blend moves value's lerp fields a share of the way to another value's: angles
// and quaternions the short way round. The share may be negative, to extrapolate.
// Other fields stay as they are.
func (p *Plan) Blend(value, towards []byte, share float64) {
	for i := range p.Fields {
		switch f := &p.Fields[i]; {
		case !f.Lerp:
		case f.IsQuaternion():
			f.blendQuaternion(value, towards, share)
		case f.Kind == reflect.Float32: // the commonest kind is spared four calls
			from := f.float(value)
			blended := f.shortWay(from + float64(share*f.shortWay(f.float(towards)-from)))
			binary.NativeEndian.PutUint32(value[f.Offset:], math.Float32bits(float32(blended)))
		default:
			f.Shift(value, float64(share*f.Difference(value, towards)))
		}
	}
}

func (f *Field) blendQuaternion(value, towards []byte, share float64) {
	var from, to [4]float64
	var dot, length float64
	for i := range from {
		from[i], to[i] = f.part(i).Number(value), f.part(i).Number(towards)
		dot += float64(from[i] * to[i])
	}
	for i := range from {
		from[i] += float64(share * (float64(math.Copysign(1, dot)*to[i]) - from[i]))
		length += float64(from[i] * from[i])
	}
	for i := 0; i < len(from) && length > 0; i++ {
		f.part(i).SetNumber(value, from[i]/math.Sqrt(length))
	}
}
