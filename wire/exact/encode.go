package exact

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Encoder writes the values of one type, and allocates nothing once warm. It is for one goroutine at a time.
type Encoder struct {
	of   *Type
	maps []mapScratch
}

type mapScratch struct {
	iterator     reflect.MapIter
	key, element reflect.Value
	unsorted     []byte
	entries      []span
}

type span struct {
	start, end int
	lead       uint64 // its first bytes, which settle most comparisons
}

// NewEncoder returns an encoder for the type.
func (t *Type) NewEncoder() *Encoder {
	e := &Encoder{of: t}
	for _, n := range t.maps {
		e.maps = append(e.maps, mapScratch{key: reflect.New(n.of.Key()).Elem(), element: reflect.New(n.of.Elem()).Elem()})
	}
	return e
}

// Append adds a value of the encoder's type to buf.
func (e *Encoder) Append(buf []byte, value unsafe.Pointer) []byte {
	return e.append(buf, &e.of.root, value)
}

func (e *Encoder) append(buf []byte, n *node, at unsafe.Pointer) []byte {
	switch {
	case n.kind < stringKind:
		return appendScalar(buf, n, at)
	case n.kind == stringKind:
		return appendText(buf, *(*string)(at))
	case n.hollow(), (n.kind == sliceKind || n.kind == mapKind) && *(*unsafe.Pointer)(at) == nil:
		return append(buf, 0)
	case n.kind == mapKind:
		return e.appendMap(buf, n, at)
	case n.kind == structKind:
		for i := range n.parts {
			buf = e.append(buf, &n.parts[i], unsafe.Add(at, n.parts[i].offset))
		}
		return buf
	}
	count := n.length
	if n.kind == sliceKind {
		at, count = *(*unsafe.Pointer)(at), len(*(*[]struct{})(at))
		buf = binary.AppendUvarint(buf, uint64(count)+1)
	}
	if n.parts[0].kind == uint8Kind {
		return append(buf, unsafe.Slice((*byte)(at), count)...)
	}
	for i := range count {
		buf = e.append(buf, &n.parts[0], n.nth(at, i))
	}
	return buf
}

func (e *Encoder) appendMap(buf []byte, n *node, at unsafe.Pointer) []byte {
	s := &e.maps[n.scratch]
	s.unsorted, s.entries = s.unsorted[:0], s.entries[:0]
	for s.iterator.Reset(n.value(at)); s.iterator.Next(); {
		s.key.SetIterKey(&s.iterator)
		s.element.SetIterValue(&s.iterator)
		start := len(s.unsorted)
		s.unsorted = e.append(s.unsorted, &n.parts[0], s.key.Addr().UnsafePointer())
		s.unsorted = e.append(s.unsorted, &n.parts[1], s.element.Addr().UnsafePointer())
		var lead [8]byte
		copy(lead[:], s.unsorted[start:])
		s.entries = append(s.entries, span{start, len(s.unsorted), binary.BigEndian.Uint64(lead[:])})
	}
	slices.SortFunc(s.entries, func(a, b span) int {
		if a.lead != b.lead {
			return cmp.Compare(a.lead, b.lead)
		}
		return bytes.Compare(s.unsorted[a.start:a.end], s.unsorted[b.start:b.end])
	})
	buf = binary.AppendUvarint(buf, uint64(len(s.entries))+1)
	for _, entry := range s.entries {
		buf = append(buf, s.unsorted[entry.start:entry.end]...)
	}
	return buf
}

func appendText(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}

func appendScalar(buf []byte, n *node, at unsafe.Pointer) []byte {
	switch width := widths[n.kind]; {
	case width == 1:
		return append(buf, *(*byte)(at))
	case width == 2:
		return binary.LittleEndian.AppendUint16(buf, *(*uint16)(at))
	case width == 4:
		return binary.LittleEndian.AppendUint32(buf, *(*uint32)(at))
	case math.MaxInt == math.MaxInt32 && n.of.Kind() == reflect.Int:
		return binary.LittleEndian.AppendUint64(buf, uint64(*(*int)(at)))
	case math.MaxInt == math.MaxInt32 && n.of.Kind() == reflect.Uint:
		return binary.LittleEndian.AppendUint64(buf, uint64(*(*uint)(at)))
	default:
		return binary.LittleEndian.AppendUint64(buf, *(*uint64)(at))
	}
}
