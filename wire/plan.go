package wire

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tickwire/tickwire/wire/codec"
)

// MaxScalars is the most numbers, bools and entities that one struct may hold.
const MaxScalars = 1 << 16

// Plan is the flattened form of one pointer-free type. It is immutable.
type Plan struct {
	Name string
	Size int
	// Fields lists the fields that travel, in the order of their lanes.
	Fields []Field
	Lanes  []codec.Lane
	// Leaves lists every scalar, sent or not, for saving at full width.
	Leaves []Leaf

	doubtful []int // the fields whose lanes can hold what is not valid
}

// Leaf is a scalar and its path within the struct, such as "Slots[2].Count".
type Leaf struct {
	Path string
	Scalar
}

// NewPlan flattens a type by its `net` tags. An error names the field at fault.
func NewPlan(t reflect.Type) (*Plan, error) { return newPlan(t, false) }

// NewExactPlan is like [NewPlan] but ignores ranges and steps: every field
// that travels does so bit for bit.
func NewExactPlan(t reflect.Type) (*Plan, error) { return newPlan(t, true) }

func newPlan(t reflect.Type, exact bool) (*Plan, error) {
	p := planner{Plan: &Plan{Name: t.Name(), Size: int(t.Size())}, exact: exact}
	if p.Name == "" {
		p.Name = t.String()
	}
	if err := p.walk(t, "", 0, tag{}); err != nil {
		return nil, err
	}
	return p.Plan, nil
}

// String describes all that two builds must agree on to read each other's lanes.
func (p *Plan) String() string {
	var text strings.Builder
	text.WriteString(p.Name + "{")
	for i := range p.Fields {
		f := &p.Fields[i]
		fmt.Fprintf(&text, "%s %s coding=%d min=%g max=%g step=%g lerp=%t snap=%g pulse=%t cooldown=%g;",
			f.Path, f.Kind, f.coding, f.min, f.max, f.step, f.Lerp, f.Snap, f.Pulse, f.Cooldown)
	}
	return text.String() + "}"
}

// Describe returns a field's full name, such as "Pos.X".
func (p *Plan) Describe(path string) string {
	if path == "" || path[0] == '[' {
		return p.Name + path
	}
	return p.Name + "." + path
}

type planner struct {
	*Plan
	exact bool
}

func (p *planner) walk(t reflect.Type, path string, offset int, tg tag) error {
	if tg.quat && isQuaternion(t) {
		return p.addQuaternion(t, path, offset, tg)
	}
	switch t.Kind() {
	case reflect.Struct:
		return p.walkStruct(t, path, offset, tg)
	case reflect.Array:
		for i := range t.Len() {
			if err := p.walk(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+i*int(t.Elem().Size()), tg); err != nil {
				return err
			}
		}
		return nil
	default:
		return p.blame(path, p.addScalar(t, path, offset, tg))
	}
}

func (p *planner) walkStruct(t reflect.Type, path string, offset int, outer tag) error {
	for field := range t.Fields() {
		fieldPath := strings.TrimPrefix(path+"."+field.Name, ".")
		tg, err := tagOf(field, outer)
		if err != nil {
			return p.blame(fieldPath, err)
		}
		if field.Name == "_" {
			continue
		}
		if err := p.walk(field.Type, fieldPath, offset+int(field.Offset), tg); err != nil {
			return err
		}
	}
	return nil
}

// tagOf returns a field's own tag, or else the tag of what holds it.
func tagOf(field reflect.StructField, outer tag) (tag, error) {
	text, tagged := field.Tag.Lookup("net")
	switch {
	case tagged:
		own, err := parseTag(text)
		own.local = own.local || outer.local
		return own, err
	case misspeltTag(string(field.Tag)):
		return outer, errors.New(`the tag is not of the form net:"…"`)
	}
	return outer, nil
}

func misspeltTag(text string) bool {
	return strings.HasPrefix(text, "net:") || strings.HasPrefix(text, "NET:") || strings.HasPrefix(text, "Net:") || strings.HasPrefix(text, "min=")
}

func (p *planner) blame(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("field %s: %w", p.Describe(path), err)
}

func (p *planner) addScalar(t reflect.Type, path string, offset int, tg tag) error {
	switch t.Kind() {
	case reflect.Bool, reflect.Float32, reflect.Float64,
		reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
	case reflect.Int, reflect.Uint:
		return fmt.Errorf("the width of %[1]s depends on the machine; use %[1]s32 or %[1]s64", t.Kind())
	default:
		return fmt.Errorf("%s is not plain data; use numbers, bools, entities, fixed arrays and structs of them", t)
	}
	if len(p.Leaves) == MaxScalars {
		return fmt.Errorf("a struct holds at most %d scalars", MaxScalars)
	}
	leaf := Leaf{path, Scalar{offset, int(t.Size()), t.Kind()}}
	p.Leaves = append(p.Leaves, leaf)
	if tg.local {
		return nil
	}
	if p.exact {
		tg = tag{lerp: tg.lerp, pulse: tg.pulse, angle: tg.angle}
	}
	field, lanes, err := newField(leaf, t == reflect.TypeFor[Entity](), tg, p.exact)
	p.add(field, lanes)
	return err
}

func (p *planner) add(field Field, lanes []codec.Lane) {
	field.Lane, field.Width = len(p.Lanes), len(lanes)
	if field.shortcut = field.findShortcut(); field.doubtful(lanes) {
		p.doubtful = append(p.doubtful, len(p.Fields))
	}
	p.Fields = append(p.Fields, field)
	p.Lanes = append(p.Lanes, lanes...)
}

func (p *planner) addQuaternion(t reflect.Type, path string, offset int, tg tag) error {
	first := len(p.Leaves)
	if err := p.walk(t, path, offset, tag{local: true}); err != nil || tg.local {
		return err
	}
	field, lanes, err := newQuaternion(Leaf{path, p.Leaves[first].Scalar}, tg, p.exact)
	p.add(field, lanes)
	return p.blame(path, err)
}
