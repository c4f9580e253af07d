package exact

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Decoder reads values that were written under a description, perhaps by another build.
type Decoder struct{ saved node }

// NewDecoder reads the description that starts data, and returns what follows it.
// Fields are matched to those of into by name, and one whose kind differs is an
// error. A decoder into nil skips values.
func NewDecoder(data []byte, into *Type) (d *Decoder, rest []byte, err error) {
	d = new(Decoder)
	r := reader{rest: data}
	r.describe(&d.saved, 0)
	if rest, err = r.result(); err == nil && into != nil {
		err = d.saved.match(&into.root)
	}
	return d, rest, err
}

// match gives a saved node, and those of its parts that still exist, their place in today's type.
func (n *node) match(now *node) error {
	if n.kind != now.kind {
		return fmt.Errorf("field %s was saved as %q and is now %s; give it a new name to drop the saved values", now.path, kinds[n.kind], now.of.Kind())
	}
	n.of, n.offset = now.of, now.offset
	for i := range n.parts {
		at := i
		if n.kind == structKind {
			at = slices.IndexFunc(now.parts, func(field node) bool { return field.name == n.parts[i].name })
		}
		if at < 0 {
			continue
		}
		if err := n.parts[i].match(&now.parts[at]); err != nil {
			return err
		}
	}
	return nil
}

// Read stores the value that starts data, and returns what follows it. Fields
// that were not saved are left as they are; slices and maps are replaced.
func (d *Decoder) Read(data []byte, value unsafe.Pointer) (rest []byte, err error) {
	r := reader{rest: data}
	r.read(&d.saved, value)
	return r.result()
}

// Read is [NewDecoder] and [Decoder.Read], for a description and then one value.
func (t *Type) Read(data []byte, value unsafe.Pointer) (rest []byte, err error) {
	d, rest, err := NewDecoder(data, t)
	if err != nil {
		return nil, err
	}
	return d.Read(rest, value)
}

func (r *reader) read(n *node, at unsafe.Pointer) {
	switch {
	case n.of == nil, n.hollow():
		r.skip(n)
	case n.kind < stringKind:
		r.scalar(n, at)
	case n.kind == stringKind:
		*(*string)(at) = string(r.text())
	case n.kind == structKind:
		for i := range n.parts {
			r.read(&n.parts[i], unsafe.Add(at, n.parts[i].offset))
		}
	case n.kind == arrayKind:
		for i := 0; i < n.length && !r.failed; i++ {
			if i < n.of.Len() {
				r.read(&n.parts[0], n.nth(at, i))
			} else {
				r.skip(&n.parts[0])
			}
		}
	default:
		r.collection(n, n.value(at))
	}
}

// collection grows a slice or map as it reads, since an element may be far larger than its bytes.
func (r *reader) collection(n *node, v reflect.Value) {
	count := r.count(n)
	switch {
	case count < 0:
		v.SetZero()
	case n.kind == sliceKind:
		v.Set(reflect.MakeSlice(n.of, 0, 0))
		for i := 0; i < count && !r.failed; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			r.read(&n.parts[0], n.nth(v.UnsafePointer(), i))
		}
	default:
		v.Set(reflect.MakeMap(n.of))
		for ; count > 0 && !r.failed; count-- {
			key, element := reflect.New(n.of.Key()), reflect.New(n.of.Elem())
			r.read(&n.parts[0], key.UnsafePointer())
			r.read(&n.parts[1], element.UnsafePointer())
			v.SetMapIndex(key.Elem(), element.Elem())
		}
	}
}

func (r *reader) scalar(n *node, at unsafe.Pointer) {
	var wide [8]byte
	copy(wide[:], r.take(widths[n.kind]))
	switch raw := binary.LittleEndian.Uint64(wide[:]); {
	case n.kind == boolKind && raw > 1:
		r.fail()
	case n.of.Size() == 1:
		*(*uint8)(at) = uint8(raw)
	case n.of.Size() == 2:
		*(*uint16)(at) = uint16(raw)
	case n.of.Size() == 4:
		*(*uint32)(at) = uint32(raw)
	default:
		*(*uint64)(at) = raw
	}
}
