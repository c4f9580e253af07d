package wire

import "encoding/binary"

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
		f := &p.Fields[i]
		var raw uint64
		switch f.coding {
		case stepped:
			raw = f.rawOf(f.fromSteps(lanes[f.Lane]))
		case wrapped:
			raw = f.rawOf(f.fromTurn(lanes[f.Lane]))
		case exactBits, entityRef:
			raw = join(lanes[f.Lane:][:f.Width])
		default:
			f.dequantizeQuaternion(value, lanes[f.Lane:][:f.Width])
			continue
		}
		if f.Size == 4 { // spares the commonest size a call
			binary.NativeEndian.PutUint32(value[f.Offset:], uint32(raw))
		} else {
			f.SetRaw(value, raw)
		}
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
