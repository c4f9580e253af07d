package wire

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"
)

// Bytes returns the memory of a pointer-free value, which is the form in which
// a [Plan] reads and writes it.
func Bytes[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// Scalar locates one number, bool or entity within a struct.
type Scalar struct {
	Offset, Size int
	Kind         reflect.Kind
}

// IsFloat reports whether the scalar is a float32 or a float64.
func (s Scalar) IsFloat() bool { return s.Kind == reflect.Float32 || s.Kind == reflect.Float64 }

func (s Scalar) signed() bool { return s.Kind >= reflect.Int8 && s.Kind <= reflect.Int64 }

// Raw returns the scalar's bits, zero-extended.
func (s Scalar) Raw(value []byte) uint64 {
	at := value[s.Offset:]
	switch s.Size {
	case 1:
		return uint64(at[0])
	case 2:
		return uint64(binary.NativeEndian.Uint16(at))
	case 4:
		return uint64(binary.NativeEndian.Uint32(at))
	default:
		return binary.NativeEndian.Uint64(at)
	}
}

// SetRaw stores the low bits of raw in the scalar.
func (s Scalar) SetRaw(value []byte, raw uint64) {
	at := value[s.Offset:]
	switch s.Size {
	case 1:
		at[0] = byte(raw)
	case 2:
		binary.NativeEndian.PutUint16(at, uint16(raw))
	case 4:
		binary.NativeEndian.PutUint32(at, uint32(raw))
	default:
		binary.NativeEndian.PutUint64(at, raw)
	}
}

// Number returns the scalar's value.
func (s Scalar) Number(value []byte) float64 { return s.number(s.Raw(value)) }

// float is Number for a scalar that is known to be a float.
func (s Scalar) float(value []byte) float64 {
	if s.Size == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(value[s.Offset:])))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(value[s.Offset:]))
}

func (s Scalar) number(raw uint64) float64 {
	switch {
	case s.Kind == reflect.Float32:
		return float64(math.Float32frombits(uint32(raw)))
	case s.Kind == reflect.Float64:
		return math.Float64frombits(raw)
	case s.signed():
		unused := 64 - 8*s.Size
		return float64(int64(raw) << unused >> unused)
	default:
		return float64(raw)
	}
}

// SetNumber stores a value, which the scalar's type must be able to hold.
func (s Scalar) SetNumber(value []byte, number float64) { s.SetRaw(value, s.rawOf(number)) }

func (s Scalar) rawOf(number float64) uint64 {
	switch s.Kind {
	case reflect.Float32:
		return uint64(math.Float32bits(float32(number)))
	case reflect.Float64:
		return math.Float64bits(number)
	default:
		return uint64(int64(number))
	}
}

// holds reports whether the scalar's type can represent a number from a tag.
func (s Scalar) holds(number float64) bool {
	if s.IsFloat() {
		return s.Size == 8 || math.Abs(number) <= math.MaxFloat32
	}
	const exactInFloat64 = 1 << 53
	low, span := 0.0, math.Ldexp(1, 8*s.Size)
	if s.signed() {
		low = -span / 2
	}
	return number == math.Trunc(number) && number >= low && number < low+span && math.Abs(number) <= exactInFloat64
}

// Floats reads the scalar from a page of consecutive values of the given size.
func (s Scalar) Floats(dst *[PageSize]float32, values []byte, size int) {
	if s.Kind != reflect.Float32 {
		for slot := range dst {
			dst[slot] = float32(s.Number(values[slot*size:]))
		}
		return
	}
	c := s.column(values, size)
	for slot := range dst {
		dst[slot] = load[float32](c, slot)
	}
}
