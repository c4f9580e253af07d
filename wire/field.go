package wire

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"

	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/simd"
)

// coding is the rule that maps a field to its lanes.
type coding uint8

const (
	exactBits coding = iota
	entityRef
	stepped
	wrapped
	smallestThree
	exactQuaternion
)

const (
	turn             = 2 * math.Pi
	defaultAngleStep = 1.0 / 1024
	maxAngleBits     = 24
	// maxSteps keeps every step count, and every difference of two, within an int32.
	maxSteps = 1 << 30
)

// Field is one scalar, or one quaternion, that travels.
type Field struct {
	Leaf
	// Lane and Width give the field's place among its plan's lanes.
	Lane, Width              int
	Lerp, Pulse, Keep, Owned bool
	// Snap is in units a second, and Cooldown in seconds; each is zero unless tagged.
	Snap, Cooldown float64

	coding         coding
	shortcut       shortcut
	angle          bool
	min, max, step float64
	low, high      int64 // min and max, counted in steps
	// float32s take the vector kernel, so they must take its scalar rule too.
	kernel simd.Quantizer
}

func newField(leaf Leaf, isEntity bool, tg tag, exact bool) (Field, []codec.Lane, error) {
	f := Field{Leaf: leaf, Lerp: tg.lerp, Pulse: tg.pulse, angle: tg.angle, min: tg.min, max: tg.max, step: tg.step}
	f.Keep, f.Owned, f.Snap, f.Cooldown = tg.keep || tg.angle, tg.owned, tg.snap, tg.cooldown
	numeric := !isEntity && leaf.Kind != reflect.Bool
	switch {
	case tg.quat:
		return f, nil, errors.New("quat needs an array or struct of four floats")
	case (tg.angle || tg.lerp) && !leaf.IsFloat():
		return f, nil, errors.New("only floats take angle and lerp")
	case tg.owned && !isEntity:
		return f, nil, errors.New("only entities take owned")
	case tg.ranged() && !numeric:
		return f, nil, errors.New("only numbers take a range")
	case isEntity:
		f.coding = entityRef
		return f, []codec.Lane{{Bits: indexBits, Kind: codec.Discrete}, {Bits: 32, Kind: codec.Discrete}}, nil
	case tg.angle && !exact:
		lane, err := f.wrap()
		return f, []codec.Lane{lane}, err
	case tg.ranged():
		lane, err := f.divide()
		return f, []codec.Lane{lane}, err
	}
	return f, exactLanes(leaf.Scalar), nil
}

func exactLanes(s Scalar) []codec.Lane {
	lane := codec.Lane{Bits: uint8(min(8*s.Size, 32)), Kind: codec.Discrete}
	switch {
	case s.Kind == reflect.Bool:
		lane.Bits = 1
	case s.Kind == reflect.Float32:
		lane.Kind = codec.Float
	case s.Size == 8:
		return []codec.Lane{lane, lane}
	}
	return []codec.Lane{lane}
}

// wrap sets up an angle. A turn gets a power of two of steps, so that lanes wrap as angles do.
func (f *Field) wrap() (codec.Lane, error) {
	if f.step == 0 {
		f.step = defaultAngleStep
	}
	width := int(math.Ceil(-math.Log2(f.step)))
	if width < 1 || width > maxAngleBits {
		return codec.Lane{}, fmt.Errorf("an angle's step is a fraction of a turn, from 1/2 to 1/%d", 1<<maxAngleBits)
	}
	f.coding, f.high, f.step = wrapped, 1<<width-1, math.Ldexp(turn, -width)
	if f.Kind == reflect.Float32 {
		f.kernel = simd.Quantizer{Scale: float32(1 / f.step), Lo: -maxSteps, Hi: maxSteps, Mask: int32(f.high)}
	}
	return codec.Lane{Bits: uint8(width), Kind: codec.Angle}, nil
}

// divide sets up a ranged number. Steps are counted from zero, so that zero is exact.
func (f *Field) divide() (codec.Lane, error) {
	lane := codec.Lane{Kind: codec.Discrete}
	switch {
	case f.IsFloat() && f.step == 0:
		return lane, errors.New("a ranged float needs a step, such as step=1/64")
	case f.IsFloat():
		lane.Kind = codec.Linear
	case f.step == 0:
		f.step = 1
	}
	for _, number := range []float64{f.min, f.max, f.step} {
		if !f.holds(number) {
			return lane, fmt.Errorf("%g does not fit %s", number, f.Kind)
		}
	}
	low, high := math.RoundToEven(f.min/f.step), math.RoundToEven(f.max/f.step)
	if f.Kind == reflect.Float32 {
		scale := float32(1 / f.step)
		low = math.RoundToEven(float64(float32(f.min) * scale))
		high = math.RoundToEven(float64(float32(f.max) * scale))
		f.kernel = simd.Quantizer{Scale: scale, Lo: float32(low), Hi: float32(high), Offset: int32(low), Mask: -1}
	}
	switch {
	case !(high-low < 2*maxSteps), f.IsFloat() && max(-low, high) > maxSteps:
		return lane, errors.New("the range holds too many steps; use a larger step, or no tag to send the field exactly")
	case low == high, low == 0 && f.min < 0, high == 0 && f.max > 0:
		return lane, fmt.Errorf("step %g is too coarse for the range %g to %g", f.step, f.min, f.max)
	}
	f.coding, f.low, f.high = stepped, int64(low), int64(high)
	lane.Bits = uint8(bits.Len64(uint64(f.high - f.low)))
	return lane, nil
}

// vectorized reports whether the field takes the vector kernel.
func (f *Field) vectorized() bool { return f.kernel.Scale != 0 }

// quantize stores the field's lanes. A NaN or an infinity counts as zero, and is not ok.
func (f *Field) quantize(lanes []int32, value []byte) (ok bool) {
	if f.coding >= smallestThree {
		return f.quantizeQuaternion(lanes, value)
	}
	raw := f.Raw(value)
	ok = !f.IsFloat() || finite(f.number(raw))
	// No world holds an entity past the limit, so it travels as none.
	if !ok || f.coding == entityRef && Entity(raw).Index() >= MaxEntities {
		raw = 0
	}
	switch {
	case f.vectorized():
		lanes[0] = f.kernel.One(math.Float32frombits(uint32(raw)))
	case f.coding == stepped:
		lanes[0] = f.toSteps(f.number(raw))
	case f.coding == wrapped:
		lanes[0] = int32(int64(math.RoundToEven(math.Remainder(f.number(raw), turn)/f.step)) & f.high)
	default:
		split(lanes, raw)
	}
	return ok
}

// toSteps returns the lane of a finite number in a ranged field.
func (f *Field) toSteps(number float64) int32 {
	if number < f.min { // the built-in min and max spend time on NaN and on signed zeros
		number = f.min
	} else if number > f.max {
		number = f.max
	}
	return int32(int64(math.RoundToEven(number/f.step)) - f.low)
}

// fromSteps returns the number that a ranged field's lane stands for. The ends of the range are exact.
func (f *Field) fromSteps(lane int32) float64 {
	switch steps := int64(lane) + f.low; {
	case steps <= f.low:
		return f.min
	case steps >= f.high:
		return f.max
	default:
		return float64(steps) * f.step
	}
}

// fromTurn returns the angle that a lane stands for, from -π up to π.
func (f *Field) fromTurn(lane int32) float64 {
	half := (f.high + 1) >> 1
	return float64((int64(lane)^half)-half) * f.step
}

// doubtful reports whether the field's lanes can fail [Field.valid].
func (f *Field) doubtful(lanes []codec.Lane) bool {
	if f.coding == stepped {
		return f.high-f.low != 1<<lanes[0].Bits-1
	}
	return f.coding == exactBits && f.IsFloat() || f.coding >= smallestThree
}

// valid reports whether quantize could have produced these lanes.
func (f *Field) valid(lanes []int32) bool {
	switch {
	case f.coding == stepped:
		return int64(uint32(lanes[0])) <= f.high-f.low
	case f.coding == exactBits && f.IsFloat():
		return finite(f.number(join(lanes)))
	case f.coding >= smallestThree:
		return f.validQuaternion(lanes)
	}
	return true
}

// join is the raw value held by one lane or two.
func join(lanes []int32) uint64 {
	raw := uint64(uint32(lanes[0]))
	if len(lanes) > 1 {
		raw |= uint64(uint32(lanes[1])) << 32
	}
	return raw
}

// split is the reverse of join.
func split(lanes []int32, raw uint64) {
	lanes[0] = int32(raw)
	if len(lanes) > 1 {
		lanes[1] = int32(raw >> 32)
	}
}
