package wire

import (
	"reflect"
	"strings"

	"github.com/tickwire/tickwire/wire/codec"
)

// Spec describes a part of a struct to a program in another language. docs/schema.md explains its JSON.
type Spec struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"`
	Coding string `json:"coding"`

	// Of a field of plain data.
	Lanes    []LaneSpec `json:"lanes,omitempty"`
	Range    *RangeSpec `json:"range,omitempty"`
	Step     float64    `json:"step,omitempty"`
	Lerp     bool       `json:"lerp,omitempty"`
	Snap     float64    `json:"snap,omitempty"`
	Pulse    bool       `json:"pulse,omitempty"`
	Cooldown float64    `json:"cooldown,omitempty"`
	Keep     bool       `json:"keep,omitempty"`
	Owned    bool       `json:"owned,omitempty"`

	// Of a text, a list or an array.
	Len     int    `json:"len,omitempty"`
	Element []Spec `json:"element,omitempty"`
}

// LaneSpec is one lane of a field.
type LaneSpec struct {
	Bits uint8  `json:"bits"`
	Kind string `json:"kind"`
}

// RangeSpec is the ends of a ranged field, as numbers and in steps.
type RangeSpec struct {
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Low  int64   `json:"low"`
	High int64   `json:"high"`
}

var (
	codingNames = [...]string{
		exactBits: "exact", entityRef: "entity", stepped: "ranged", wrapped: "angle",
		smallestThree: "quaternion", exactQuaternion: "exactQuaternion",
	}
	laneKindNames = [...]string{codec.Discrete: "discrete", codec.Linear: "linear", codec.Angle: "angle", codec.Float: "float", codec.Rate: "rate"}
)

// Spec describes the fields that travel, in order.
func (p *Plan) Spec() []Spec {
	specs := make([]Spec, len(p.Fields))
	for i := range p.Fields {
		f := &p.Fields[i]
		specs[i] = Spec{
			Name: f.Path, Type: f.Kind.String(), Coding: codingNames[f.coding], Step: f.step,
			Lerp: f.Lerp, Snap: f.Snap, Pulse: f.Pulse, Cooldown: f.Cooldown, Keep: f.Keep, Owned: f.Owned,
		}
		for _, lane := range p.Lanes[f.Lane:][:f.Width] {
			specs[i].Lanes = append(specs[i].Lanes, LaneSpec{lane.Bits, laneKindNames[lane.Kind]})
		}
		if f.coding == stepped {
			specs[i].Range = &RangeSpec{f.min, f.max, f.low, f.high}
		}
	}
	return specs
}

// Spec describes the fields that travel, in order, with nested structs flattened.
func (m *Message) Spec() []Spec { return m.root.spec(m.Name) }

// spec names each part by its path from the root, or from the element that it is in.
func (n *node) spec(within string) []Spec {
	name := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, within), ".") }
	switch n.kind {
	case plain:
		specs := n.plan.Spec()
		for i := range specs {
			specs[i].Name = name(n.plan.Describe(specs[i].Name))
		}
		return specs
	case group:
		specs := []Spec{}
		for i := range n.parts {
			specs = append(specs, n.parts[i].spec(within)...)
		}
		return specs
	case text:
		if n.of.Kind() == reflect.String {
			return []Spec{{Name: name(n.path), Type: "string", Coding: "text", Len: n.limit}}
		}
		return []Spec{{Name: name(n.path), Type: "bytes", Coding: "text", Len: n.limit}}
	case list:
		return []Spec{{Name: name(n.path), Coding: "list", Len: n.limit, Element: n.parts[0].spec(n.parts[0].path)}}
	default:
		return []Spec{{Name: name(n.path), Coding: "array", Len: n.limit, Element: n.parts[0].spec(n.parts[0].path)}}
	}
}
