package wire

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tickwire/tickwire/wire/codec"
)

const (
	maxLength  = 1 << 24
	maxNesting = 16
	// maxGammaBits is the longest that a length, or half of an entity, is coded.
	maxGammaBits = 65
	// hugeBits stands for any size too large to matter, so that sums cannot overflow.
	hugeBits = 1 << 28
)

// Message is the plan of an event or a replica: a struct that may hold strings
// and slices, each bounded by a len tag, around the plain data that a [Plan] codes.
// It is immutable. Its methods take a pointer to a value of its type.
type Message struct {
	Name string
	Type reflect.Type
	root node
}

// node is one part of a message.
type node struct {
	kind   nodeKind
	path   string
	offset uintptr
	of     reflect.Type

	plan     *Plan   // of plain data
	deadband float64 // of plain data
	limit    int     // a text's or list's greatest length, or an array's length
	parts    []node  // a group's fields, or the one element of a list or array

	maxBits int
	cells   int // see Table
}

type nodeKind uint8

const (
	plain nodeKind = iota
	text           // a string or a []byte
	list
	array
	group
)

// NewMessage plans a struct by its `net` tags. An error names the field at fault.
func NewMessage(t reflect.Type) (m *Message, err error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s must be a struct", t)
	}
	m = &Message{Name: t.Name(), Type: t}
	m.root, err = m.group(node{of: t, path: m.Name}, tag{}, 0)
	return m, err
}

// MaxBits returns the size of the largest value, or a huge number if that is huge.
func (m *Message) MaxBits() int { return m.root.maxBits }

// Fields returns the names of the struct's own fields that travel.
func (m *Message) Fields() (names []string) {
	for _, part := range m.root.parts {
		names = append(names, strings.TrimPrefix(part.path, m.Name+"."))
	}
	return names
}

// String describes all that two builds must agree on to read each other's messages.
func (m *Message) String() string { return m.root.String() }

func (n node) String() string {
	if n.kind == plain {
		return n.plan.String()
	}
	return fmt.Sprint(n.path, n.kind, n.of.Kind(), n.limit, n.parts)
}

func (m *Message) node(n node, tg tag, depth int) (node, error) {
	switch kind := n.of.Kind(); {
	case depth > maxNesting:
		return n, fmt.Errorf("field %s is nested more than %d deep", n.path, maxNesting)
	case isPlain(n.of):
		return n.plain(tg)
	case kind == reflect.Struct:
		return m.group(n, tg, depth)
	case kind == reflect.Array:
		n.kind, n.limit = array, n.of.Len()
	case !tg.hasLength:
		return n, fmt.Errorf(`field %s needs a greatest length, such as net:"len=64"`, n.path)
	case kind == reflect.String, n.of.Elem().Kind() == reflect.Uint8 && !tg.ranged():
		n.kind, n.limit = text, int(tg.length)
		n.maxBits, n.cells = maxGammaBits+8*n.limit, 1
		return n, nil
	default:
		n.kind, n.limit, n.maxBits, n.cells = list, int(tg.length), maxGammaBits, 1
	}
	element, err := m.node(node{of: n.of.Elem(), path: n.path + "[]"}, tg, depth+1)
	n.parts, n.maxBits, n.cells = []node{element}, n.maxBits+times(n.limit, element.maxBits), n.cells+times(n.limit, element.cells)
	return n, err
}

func times(a, b int) int { return int(math.Min(float64(a)*float64(b), hugeBits)) }

func (m *Message) group(n node, outer tag, depth int) (node, error) {
	n.kind = group
	for field := range n.of.Fields() {
		part := node{of: field.Type, path: n.path + "." + field.Name, offset: field.Offset}
		tg, err := tagOf(field, outer)
		if err != nil {
			return n, fmt.Errorf("field %s: %w", part.path, err)
		}
		if tg.local || field.Name == "_" {
			continue
		}
		if part, err = m.node(part, tg, depth+1); err != nil {
			return n, err
		}
		n.parts, n.maxBits, n.cells = append(n.parts, part), min(n.maxBits+part.maxBits, hugeBits), min(n.cells+part.cells, hugeBits)
	}
	return n, nil
}

func (n node) plain(tg tag) (node, error) {
	p := planner{Plan: &Plan{Name: n.path, Size: int(n.of.Size())}}
	if err := p.walk(n.of, "", 0, tg); err != nil {
		return n, err
	}
	n.plan, n.deadband, n.cells = p.Plan, tg.deadband, len(p.Lanes)
	for i := range p.Fields {
		f := &p.Fields[i]
		if n.deadband > 0 && (f.coding == entityRef || f.IsQuaternion() || f.Kind == reflect.Bool) {
			return n, p.blame(f.Path, errors.New("only numbers, and vectors of them, take a deadband"))
		}
		for _, lane := range p.Lanes[f.Lane:][:f.Width] {
			if n.maxBits += int(lane.Bits); f.coding == entityRef {
				n.maxBits += maxGammaBits - int(lane.Bits)
			}
		}
	}
	return n, nil
}

// isPlain reports whether a type is to be coded by one plan. Types that no
// message can hold count as plain too, since a plan has the words to refuse them.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Slice:
		return false
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field reflect.StructField) bool {
			tg, _ := tagOf(field, tag{})
			return tg.hasDeadband || !isPlain(field.Type)
		})
	default:
		return true
	}
}

// sliceHeader is the layout of every slice, and starts as that of a string does.
type sliceHeader struct {
	data   unsafe.Pointer
	length int
}

func (n *node) memory(at unsafe.Pointer) []byte { return unsafe.Slice((*byte)(at), n.plan.Size) }

func (n *node) text(at unsafe.Pointer) string {
	header := (*sliceHeader)(at)
	return unsafe.String((*byte)(header.data), header.length)
}

func (n *node) setText(at unsafe.Pointer, value string) {
	if n.of.Kind() == reflect.String {
		*(*string)(at) = value
	} else if *(*[]byte)(at) = nil; value != "" {
		*(*[]byte)(at) = []byte(value)
	}
}

// elements returns the first element of a list or array, and how many there are.
func (n *node) elements(at unsafe.Pointer) (first unsafe.Pointer, count int) {
	if n.kind == array {
		return at, n.limit
	}
	return (*sliceHeader)(at).data, (*sliceHeader)(at).length
}

func (n *node) element(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*n.parts[0].of.Size())
}

// allocate gives a list fresh elements, so that older copies of the value keep theirs.
func (n *node) allocate(at unsafe.Pointer, count int) {
	if slice := reflect.NewAt(n.of, at).Elem(); count == 0 {
		slice.SetZero()
	} else {
		slice.Set(reflect.MakeSlice(n.of, count, count))
	}
}

func (n *node) tooLong(length int) error {
	return fmt.Errorf("field %s has length %d, and its tag allows %d", n.path, length, n.limit)
}

func writeText(w *codec.Writer, text string) {
	w.Gamma(uint32(len(text)))
	w.Octets(unsafe.Slice(unsafe.StringData(text), len(text)))
}

func readText(r *codec.Reader, limit int) (string, bool) {
	length := r.Gamma()
	if uint64(length) > uint64(min(limit, r.Left()/8)) {
		return "", false
	}
	octets := r.Octets(make([]byte, length))
	return unsafe.String(unsafe.SliceData(octets), len(octets)), true
}
