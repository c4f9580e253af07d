package wire

import (
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/wire/simd"
)

// column is one scalar of a page of consecutive values, its bounds checked once.
type column struct {
	first  unsafe.Pointer
	stride int
}

func (s Scalar) column(values []byte, size int) column {
	_ = values[s.Offset+(PageSize-1)*size+s.Size-1]
	return column{unsafe.Pointer(&values[s.Offset]), size}
}

func load[T any](c column, slot int) T { return *(*T)(unsafe.Add(c.first, slot*c.stride)) }

// quantizePage gives the common fields a loop of their own, each with the
// result of [Field.quantize]. It returns the slots that were not finite.
func (f *Field) quantizePage(rows []Row, values []byte, size int, present uint64) (nonFinite uint64) {
	c, row := f.column(values, size), &rows[0]
	switch {
	case f.vectorized():
		return simd.Quantize(row, values[f.Offset:], size, &f.kernel)
	case f.coding == entityRef:
		splitEntities(row, &rows[1], c)
	case f.coding == exactBits && f.Kind == reflect.Float32:
		return copyFloats(row, c)
	case f.coding == exactBits && f.Size <= 4:
		unsignedLoops[f.Size](row, c, 0, math.MaxUint32)
	case f.coding == stepped && f.Kind == reflect.Float64:
		return f.stepFloats(row, c)
	case f.coding == stepped && f.step == 1 && f.signed():
		signedLoops[f.Size](row, c, f.low, f.high)
	case f.coding == stepped && f.step == 1 && f.Size <= 4:
		unsignedLoops[f.Size](row, c, f.low, f.high)
	default:
		return f.quantizeEach(rows, values, size, present)
	}
	return 0
}

// The loops for integers, by size.
var (
	signedLoops = [...]func(*Row, column, int64, int64){
		1: clampIntegers[int8], 2: clampIntegers[int16], 4: clampIntegers[int32], 8: clampIntegers[int64],
	}
	unsignedLoops = [...]func(*Row, column, int64, int64){
		1: clampIntegers[uint8], 2: clampIntegers[uint16], 4: clampIntegers[uint32],
	}
)

func clampIntegers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](row *Row, c column, low, high int64) {
	for slot := range row {
		row[slot] = int32(min(max(int64(load[T](c, slot)), low), high) - low)
	}
}

func splitEntities(indexes, generations *Row, c column) {
	for slot := range indexes {
		e := load[Entity](c, slot)
		if e.Index() >= MaxEntities {
			e = 0
		}
		indexes[slot], generations[slot] = int32(e.Index()), int32(e.Generation())
	}
}

func copyFloats(row *Row, c column) (nonFinite uint64) {
	const exponent = 0x7f800000
	for slot := range row {
		raw := load[int32](c, slot)
		if raw&exponent == exponent {
			raw, nonFinite = 0, nonFinite|1<<slot
		}
		row[slot] = raw
	}
	return nonFinite
}

func (f *Field) stepFloats(row *Row, c column) (nonFinite uint64) {
	for slot := range row {
		number := load[float64](c, slot)
		if !finite(number) {
			number, nonFinite = 0, nonFinite|1<<slot
		}
		row[slot] = f.toSteps(number)
	}
	return nonFinite
}

func (f *Field) quantizeEach(rows []Row, values []byte, size int, present uint64) (nonFinite uint64) {
	var lanes [maxFieldLanes]int32
	for ; present != 0; present &= present - 1 {
		slot := bits.TrailingZeros64(present)
		if !f.quantize(lanes[:len(rows)], values[slot*size:]) {
			nonFinite |= 1 << slot
		}
		for lane := range rows {
			rows[lane][slot] = lanes[lane]
		}
	}
	return nonFinite
}
