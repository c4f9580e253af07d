// Package exact codes Go values that hold strings, slices and maps, bit for bit
// and with their fields named, so that another build can read them. Equal values
// give equal bytes. docs/saves.md gives the format.
package exact

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

const maxNesting = 32

// The kinds, as a description numbers them.
const (
	boolKind = iota
	int8Kind
	int16Kind
	int32Kind
	int64Kind
	uint8Kind
	uint16Kind
	uint32Kind
	uint64Kind
	float32Kind
	float64Kind
	stringKind
	sliceKind
	arrayKind
	mapKind
	structKind
)

var (
	kinds = [...]reflect.Kind{
		reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64,
		reflect.Float32, reflect.Float64, reflect.String, reflect.Slice, reflect.Array, reflect.Map, reflect.Struct,
	}
	widths = [len(kinds)]int{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}
)

// Type is the plan of one Go type. It is immutable.
type Type struct {
	// Name is the type's name without its package.
	Name string

	root        node
	maps        []*node
	floats      bool
	description []byte
}

// node is one part of a type. One that was read from a description has no Go type.
type node struct {
	kind   byte
	name   string // of a struct's field
	length int    // of an array
	parts  []node // a struct's fields, an element, or a key and an element

	of      reflect.Type
	path    string
	offset  uintptr
	ranged  bool // its net tag bounds it
	scratch int  // a map's place among the type's
}

// Of plans a type. It leaves out fields tagged `save:"-"`, and its error names any other that cannot be saved.
func Of(of reflect.Type) (*Type, error) {
	t := &Type{Name: cmp.Or(of.Name(), of.String())}
	t.root = node{of: of, path: t.Name}
	if err := t.plan(&t.root, 0, false); err != nil {
		return nil, err
	}
	t.description = t.root.describe(nil)
	return t, nil
}

// Must is [Of] for a type that is known to be fit. It panics on any other.
func Must[T any]() *Type {
	t, err := Of(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	return t
}

// Description returns what [NewDecoder] needs to read the type's values. The caller must not change it.
func (t *Type) Description() []byte { return t.description }

func (t *Type) plan(n *node, depth int, inKey bool) error {
	kind := slices.Index(kinds[:], fixed(n.of.Kind()))
	isFloat := kind == float32Kind || kind == float64Kind
	switch {
	case kind < 0:
		return fmt.Errorf("field %s: %s cannot be saved; use numbers, bools, strings, arrays, slices, maps and structs, or tag it `save:\"-\"`", n.path, n.of)
	case depth > maxNesting:
		return fmt.Errorf("%s holds itself or is nested more than %d deep, so it cannot be saved", t.Name, maxNesting)
	case isFloat && inKey:
		return fmt.Errorf("field %s: a map whose keys hold floats cannot be saved", n.path)
	}
	n.kind, t.floats = byte(kind), t.floats || isFloat
	switch kind {
	case mapKind:
		n.scratch, t.maps = len(t.maps), append(t.maps, n)
		n.parts = []node{{of: n.of.Key(), path: n.path + "[key]"}, n.element()}
	case arrayKind:
		n.length, n.parts = n.of.Len(), []node{n.element()}
	case sliceKind:
		n.parts = []node{n.element()}
	case structKind:
		n.parts = n.fields()
	}
	for i := range n.parts {
		if err := t.plan(&n.parts[i], depth+1, inKey || kind == mapKind && i == 0); err != nil {
			return err
		}
	}
	return nil
}

// fixed returns the kind under which a kind is saved on every machine.
func fixed(kind reflect.Kind) reflect.Kind {
	switch kind {
	case reflect.Int:
		return reflect.Int64
	case reflect.Uint:
		return reflect.Uint64
	default:
		return kind
	}
}

func (n *node) element() node { return node{of: n.of.Elem(), path: n.path + "[]", ranged: n.ranged} }

func (n *node) fields() (parts []node) {
	for field := range n.of.Fields() {
		part := node{name: field.Name, of: field.Type, path: n.path + "." + field.Name, offset: field.Offset, ranged: n.ranged}
		if tag, tagged := field.Tag.Lookup("net"); tagged {
			part.ranged = strings.Contains(tag, "max=") || strings.Contains(tag, "angle")
		}
		if field.Name != "_" && field.Tag.Get("save") != "-" {
			parts = append(parts, part)
		}
	}
	return parts
}

func (n *node) describe(buf []byte) []byte {
	switch buf = append(buf, n.kind); n.kind {
	case arrayKind:
		buf = binary.AppendUvarint(buf, uint64(n.length))
	case structKind:
		buf = binary.AppendUvarint(buf, uint64(len(n.parts)))
	}
	for i := range n.parts {
		if n.kind == structKind {
			buf = appendText(buf, n.parts[i].name)
		}
		buf = n.parts[i].describe(buf)
	}
	return buf
}

// hollow reports an array or struct of nothing. It takes a byte, so that the bytes left bound every count.
func (n *node) hollow() bool {
	return n.kind == arrayKind && n.length == 0 || n.kind == structKind && len(n.parts) == 0
}

func (n *node) value(at unsafe.Pointer) reflect.Value { return reflect.NewAt(n.of, at).Elem() }

func (n *node) nth(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*n.parts[0].of.Size())
}
