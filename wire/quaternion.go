package wire

import (
	"errors"
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/wire/codec"
)

const (
	defaultQuaternionStep = 1.0 / 512
	// The squares of anything shorter are too imprecise to normalize by.
	shortestQuaternion = 1e-100
	// maxFieldLanes is the width of the widest field, an exact quaternion of float64s.
	maxFieldLanes = 8
)

// isQuaternion reports whether t is an array or a struct of four floats of one type.
func isQuaternion(t reflect.Type) bool {
	var parts []reflect.Kind
	switch t.Kind() {
	case reflect.Array:
		parts = slices.Repeat([]reflect.Kind{t.Elem().Kind()}, min(t.Len(), 5))
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" {
				return false
			}
			parts = append(parts, field.Type.Kind())
		}
	}
	return len(parts) == 4 && Scalar{Kind: parts[0]}.IsFloat() && len(slices.Compact(parts)) == 1
}

// newQuaternion plans the smallest-three form: which part is largest, and the
// other three, none of which can exceed 1/√2. first locates the first part.
func newQuaternion(first Leaf, tg tag, exact bool) (Field, []codec.Lane, error) {
	f := Field{Leaf: first, Lerp: tg.lerp, Pulse: tg.pulse, Keep: true, coding: smallestThree, step: tg.step}
	if exact {
		f.coding = exactQuaternion
		return f, slices.Repeat(exactLanes(first.Scalar), 4), nil
	}
	if f.step == 0 {
		f.step = defaultQuaternionStep
	}
	// A coarser step could round three parts to more than unit length.
	if f.step > 1.0/8 || f.step < 1.0/(1<<maxAngleBits) {
		return f, nil, errors.New("a quaternion's step is from 1/8 to 1/16777216")
	}
	f.high = int64(math.Ceil(math.Sqrt2 / 2 / f.step))
	part := codec.Lane{Bits: uint8(bits.Len64(uint64(2 * f.high))), Kind: codec.Linear}
	return f, []codec.Lane{{Bits: 2, Kind: codec.Discrete}, part, part, part}, nil
}

func (f *Field) part(i int) Scalar { return Scalar{f.Offset + i*f.Size, f.Size, f.Kind} }

func (f *Field) quantizeQuaternion(lanes []int32, value []byte) (ok bool) {
	var q [4]float64
	var length float64
	for i := range q {
		q[i] = f.part(i).float(value)
		length += float64(q[i] * q[i])
	}
	length, ok = math.Sqrt(length), finite(length)
	if f.coding == exactQuaternion {
		clear(lanes)
		for i, width := 0, f.Width/4; ok && i < 4; i++ {
			split(lanes[i*width:][:width], f.part(i).Raw(value))
		}
		return ok
	}
	if !ok || length < shortestQuaternion {
		q, length = [4]float64{3: 1}, 1
	}
	largest := 0
	for i := range q {
		if math.Abs(q[i]) > math.Abs(q[largest]) {
			largest = i
		}
	}
	// q and -q are one rotation, so the part left out can always be positive.
	scale := 1 / math.Copysign(length*f.step, q[largest])
	lanes[0] = int32(largest)
	for i := 1; i < 4; i++ {
		lanes[i] = int32(int64(math.RoundToEven(q[(largest+i)&3]*scale)) + f.high)
	}
	return ok
}

func (f *Field) dequantizeQuaternion(value []byte, lanes []int32) {
	if f.coding == exactQuaternion {
		for i, width := 0, f.Width/4; i < 4; i++ {
			f.part(i).SetRaw(value, join(lanes[i*width:][:width]))
		}
		return
	}
	largest, rest := int(lanes[0]&3), 1.0
	for i := 1; i < 4; i++ {
		part := float64(int64(lanes[i])-f.high) * f.step
		f.part((largest+i)&3).SetNumber(value, part)
		rest -= float64(part * part)
	}
	f.part(largest).SetNumber(value, math.Sqrt(max(rest, 0)))
}

// validQuaternion reports whether the lanes hold finite parts of no more than unit length.
func (f *Field) validQuaternion(lanes []int32) bool {
	if f.coding == smallestThree {
		var sum float64
		for _, lane := range lanes[1:] {
			sum += math.Pow(float64(int64(lane)-f.high)*f.step, 2)
		}
		return sum <= 1
	}
	for width := f.Width / 4; len(lanes) > 0; lanes = lanes[width:] {
		if !finite(f.number(join(lanes[:width]))) {
			return false
		}
	}
	return true
}
