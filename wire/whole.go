package wire

import (
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/tickwire/tickwire/wire/codec"
)

// Size returns at least as many bits as [Message.Write] takes for a value, or an
// error that names a field which is too long.
func (m *Message) Size(value unsafe.Pointer) (bits int, err error) { return m.root.size(value) }

func (n *node) size(at unsafe.Pointer) (bits int, err error) {
	var more int
	switch n.kind {
	case plain:
		return n.maxBits, nil
	case group:
		for i := 0; i < len(n.parts) && err == nil; i, bits = i+1, bits+more {
			more, err = n.parts[i].size(unsafe.Add(at, n.parts[i].offset))
		}
		return bits, err
	}
	first, count := n.elements(at)
	switch {
	case count > n.limit:
		return 0, n.tooLong(count)
	case n.kind == text:
		return maxGammaBits + 8*count, nil
	}
	for i := 0; i < count && err == nil; i, bits = i+1, bits+more {
		more, err = n.parts[0].size(n.element(first, i))
	}
	return maxGammaBits + bits, err
}

// Write codes a whole value, which [Message.Size] has accepted. A NaN or an infinity travels as zero.
func (m *Message) Write(w *codec.Writer, value unsafe.Pointer) { m.root.write(w, value) }

func (n *node) write(w *codec.Writer, at unsafe.Pointer) {
	switch n.kind {
	case plain:
		for i := range n.plan.Fields {
			var lanes [maxFieldLanes]int32
			f := &n.plan.Fields[i]
			f.quantize(lanes[:f.Width], n.memory(at))
			for j, lane := range lanes[:f.Width] {
				writeLane(w, n.plan.width(f, j), lane)
			}
		}
	case text:
		writeText(w, n.text(at))
	case group:
		for i := range n.parts {
			n.parts[i].write(w, unsafe.Add(at, n.parts[i].offset))
		}
	default:
		first, count := n.elements(at)
		if n.kind == list {
			w.Gamma(uint32(count))
		}
		for i := range count {
			n.parts[0].write(w, n.element(first, i))
		}
	}
}

// gamma is the width of a lane that is usually small, and is coded so.
const gamma = 0

// width returns the bits of a field's lane in a message.
func (p *Plan) width(f *Field, lane int) uint8 {
	if f.coding == entityRef {
		return gamma
	}
	return p.Lanes[f.Lane+lane].Bits
}

func writeLane(w *codec.Writer, width uint8, lane int32) {
	if width == gamma {
		w.Gamma(uint32(lane))
	} else {
		w.Bits(uint64(uint32(lane)), uint(width))
	}
}

func readLane(r *codec.Reader, width uint8) int32 {
	if width == gamma {
		return int32(r.Gamma())
	}
	return int32(r.Bits(uint(width)))
}

// Read decodes a whole value over a zero one. It refuses what no tag allows: a
// number out of range or not finite, or a length past its limit. From an
// untrusted peer, it also refuses a string that is not UTF-8.
func (m *Message) Read(r *codec.Reader, value unsafe.Pointer, trusted bool) error {
	if err := m.root.read(r, value, trusted); err != nil {
		return err
	}
	return r.Err()
}

func (n *node) read(r *codec.Reader, at unsafe.Pointer, trusted bool) (err error) {
	switch n.kind {
	case plain:
		return n.readPlain(r, at)
	case text:
		value, ok := readText(r, n.limit)
		if !ok || !trusted && n.of.Kind() == reflect.String && !utf8.ValidString(value) {
			return fmt.Errorf("field %s is too long, or is not UTF-8", n.path)
		}
		n.setText(at, value)
		return nil
	case group:
		for i := 0; i < len(n.parts) && err == nil; i++ {
			err = n.parts[i].read(r, unsafe.Add(at, n.parts[i].offset), trusted)
		}
		return err
	case list:
		// Each element takes a bit at least, so a short message cannot claim much memory.
		count := uint64(r.Gamma())
		if count > uint64(n.limit) || count > uint64(r.Left()) && n.parts[0].maxBits > 0 {
			return n.tooLong(int(count))
		}
		n.allocate(at, int(count))
	}
	first, count := n.elements(at)
	for i := 0; i < count && err == nil; i++ {
		err = n.parts[0].read(r, n.element(first, i), trusted)
	}
	return err
}

func (n *node) readPlain(r *codec.Reader, at unsafe.Pointer) error {
	var few [32]int32
	lanes := few[:0]
	for i := range n.plan.Fields {
		f := &n.plan.Fields[i]
		for j := range f.Width {
			lane := readLane(r, n.plan.width(f, j))
			if uint32(lane)>>n.plan.Lanes[f.Lane+j].Bits != 0 { // a gamma can be wider than its lane
				return fmt.Errorf("field %s is no entity", n.plan.Describe(f.Path))
			}
			lanes = append(lanes, lane)
		}
	}
	if f := n.plan.Invalid(lanes); f != nil {
		return fmt.Errorf("field %s is out of range, or is not finite", n.plan.Describe(f.Path))
	}
	n.plan.Dequantize(n.memory(at), lanes)
	return r.Err()
}
