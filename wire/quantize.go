package wire

import (
	"math/bits"

	"github.com/tickwire/tickwire/wire/simd"
)

// Row is one lane of a page of entities.
type Row = [PageSize]int32

// Quantize fills lanes from a value. A NaN or an infinity counts as zero; the
// result is a field that held one, or nil.
func (p *Plan) Quantize(lanes []int32, value []byte) (nonFinite *Field) {
	for i := range p.Fields {
		f := &p.Fields[i]
		quantized, ok := f.quantize(value)
		copy(lanes[f.Lane:], quantized[:f.Width])
		if !ok {
			nonFinite = f
		}
	}
	return nonFinite
}

// QuantizePage is [Plan.Quantize] for a page of consecutive values, field by
// field. Only the slots in present get meaningful lanes.
func (p *Plan) QuantizePage(rows []Row, values []byte, present uint64) (nonFinite *Field) {
	for i := range p.Fields {
		f := &p.Fields[i]
		if f.vectorized() {
			if simd.Quantize(&rows[f.Lane], values[f.Offset:], p.Size, &f.kernel)&present != 0 {
				nonFinite = f
			}
			continue
		}
		for left := present; left != 0; left &= left - 1 {
			slot := bits.TrailingZeros64(left)
			quantized, ok := f.quantize(values[slot*p.Size:])
			for lane := range f.Width {
				rows[f.Lane+lane][slot] = quantized[lane]
			}
			if !ok {
				nonFinite = f
			}
		}
	}
	return nonFinite
}

// Dequantize stores what the lanes stand for in value. Fields that do not
// travel are left as they are.
func (p *Plan) Dequantize(value []byte, lanes []int32) {
	for i := range p.Fields {
		f := &p.Fields[i]
		f.dequantize(value, lanes[f.Lane:][:f.Width])
	}
}

// Invalid returns a field whose lanes are out of range or not finite, or nil.
// Lanes from an untrusted peer pass through it before they are used.
func (p *Plan) Invalid(lanes []int32) *Field {
	for i := range p.Fields {
		if f := &p.Fields[i]; !f.valid(lanes[f.Lane:][:f.Width]) {
			return f
		}
	}
	return nil
}
