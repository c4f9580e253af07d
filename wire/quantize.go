package wire

import (
	"encoding/binary"
	"math"
	"reflect"
)

// Row is one lane of a page of entities.
type Row = [PageSize]int32

// Quantize fills lanes from a value. A NaN or an infinity counts as zero; the
// result is a field that held one, or nil.
func (p *Plan) Quantize(lanes []int32, value []byte) (nonFinite *Field) {
	for i := range p.Fields {
		if f := &p.Fields[i]; !f.quantize(lanes[f.Lane:][:f.Width], value) {
			nonFinite = f
		}
	}
	return nonFinite
}

// QuantizePage is [Plan.Quantize] for a page of consecutive values, field by
// field. Only the slots in present get meaningful lanes. It panics if values
// holds less than a page.
func (p *Plan) QuantizePage(rows []Row, values []byte, present uint64) (nonFinite *Field) {
	for i := range p.Fields {
		if f := &p.Fields[i]; f.quantizePage(rows[f.Lane:][:f.Width], values, p.Size, present)&present != 0 {
			nonFinite = f
		}
	}
	return nonFinite
}

// Dequantize stores what the lanes stand for in value. Fields that do not
// travel are left as they are.
func (p *Plan) Dequantize(value []byte, lanes []int32) {
	for i := range p.Fields {
		switch f := &p.Fields[i]; f.shortcut {
		case smallInteger:
			value[f.Offset] = byte(min(int64(lanes[f.Lane])+f.low, f.high))
		case wholeByte:
			value[f.Offset] = byte(lanes[f.Lane])
		case steppedFloat:
			putFloat(value[f.Offset:], f.fromSteps(lanes[f.Lane]))
		case wrappedFloat:
			putFloat(value[f.Offset:], f.fromTurn(lanes[f.Lane]))
		case wholeWord:
			binary.NativeEndian.PutUint32(value[f.Offset:], uint32(lanes[f.Lane]))
		default:
			f.dequantize(value, lanes[f.Lane:][:f.Width])
		}
	}
}

func putFloat(at []byte, number float64) {
	binary.NativeEndian.PutUint32(at, math.Float32bits(float32(number)))
}

func (f *Field) dequantize(value []byte, lanes []int32) {
	switch f.coding {
	case stepped:
		f.SetNumber(value, f.fromSteps(lanes[0]))
	case wrapped:
		f.SetNumber(value, f.fromTurn(lanes[0]))
	case exactBits, entityRef:
		f.SetRaw(value, join(lanes))
	default:
		f.dequantizeQuaternion(value, lanes)
	}
}

// A shortcut gives a common sort of field the result of [Field.dequantize] after one branch.
type shortcut uint8

const (
	smallInteger shortcut = iota + 1
	wholeByte
	steppedFloat
	wrappedFloat
	wholeWord
)

func (f *Field) findShortcut() shortcut {
	switch {
	case f.coding == stepped && f.Size == 1 && f.step == 1:
		return smallInteger
	case f.coding == exactBits && f.Size == 1:
		return wholeByte
	case f.coding == exactBits && f.Size == 4:
		return wholeWord
	case f.coding == stepped && f.Kind == reflect.Float32:
		return steppedFloat
	case f.coding == wrapped && f.Kind == reflect.Float32:
		return wrappedFloat
	}
	return 0
}

// Invalid returns a field whose lanes are out of range or not finite, or nil.
// Lanes from an untrusted peer pass through it before they are used.
func (p *Plan) Invalid(lanes []int32) *Field {
	for _, i := range p.doubtful {
		if f := &p.Fields[i]; !f.valid(lanes[f.Lane:][:f.Width]) {
			return f
		}
	}
	return nil
}
