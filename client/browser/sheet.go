package browser

import (
	"encoding/binary"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
)

const (
	wide = 8 // bytes in a float64
	// headerSize holds six float64: stride, count, me, viewpoint, seat and tick.
	headerSize = 6 * wide
	// The stride is the count of rows, rounded up so that every column is aligned.
	strideUnit = wide
)

// Column describes one typed array of a frame. It starts at byte 48 + Start*stride.
type Column struct {
	// Component is empty for the ids and the origins.
	Component string
	Name      string
	// Kind is a Go type's name. A bool is a uint8, and a 64-bit integer a float64.
	Kind  string
	Start int
}

// sheet lays a world out as columns in one block of bytes, with a row for each entity.
type sheet struct {
	columns []Column
	parts   []part // by component
	width   int    // of a row
	block   []byte
}

// part is the columns of one component: a byte that says who has it, then its scalars.
type part struct {
	shown   bool
	start   int
	scalars []wire.Scalar
}

// scalars yields each number of a component that travels, with the field that it is or is part of.
func scalars(component *ecs.ComponentInfo) iter.Seq2[*wire.Leaf, *wire.Field] {
	return func(yield func(*wire.Leaf, *wire.Field) bool) {
		if component == nil {
			return
		}
		leaves := component.Plan.Leaves
		for i := range component.Plan.Fields {
			field, count := &component.Plan.Fields[i], 1
			if field.IsQuaternion() {
				count = 4
			}
			first := slices.IndexFunc(leaves, func(leaf wire.Leaf) bool { return leaf.Offset == field.Offset })
			for j := range count {
				if !yield(&leaves[first+j], field) {
					return
				}
			}
		}
	}
}

func newSheet(game *ecs.Game) (s sheet) {
	add := func(component, name string, kind reflect.Kind, size int) {
		if size == wide {
			kind = reflect.Float64
		} else if kind == reflect.Bool {
			kind = reflect.Uint8
		}
		s.columns = append(s.columns, Column{component, name, kind.String(), s.width})
		s.width += size
	}
	add("", "ids", reflect.Uint64, wide)
	add("", "origins", reflect.Uint64, wide)
	for _, component := range game.Components() {
		p := part{start: s.width, shown: component.Policy&ecs.ServerOnly == 0 || component.Type == reflect.TypeFor[ecs.Owner]()}
		if p.shown {
			add(component.Plan.Name, "has", reflect.Bool, 1)
			for leaf := range scalars(&component) {
				add(component.Plan.Name, leaf.Path, leaf.Kind, leaf.Size)
				p.scalars = append(p.scalars, leaf.Scalar)
			}
		}
		s.parts = append(s.parts, p)
	}
	return s
}

// Columns returns the layout of [Player.Frame].
func (p *Player) Columns() []Column { return p.sheet.columns }

func putFloat(to []byte, index int, number float64) {
	binary.NativeEndian.PutUint64(to[index*wide:], math.Float64bits(number))
}

func (s *sheet) fill(view *client.View, w *ecs.World) []byte {
	count := ecs.Count(w)
	stride := (count + strideUnit - 1) / strideUnit * strideUnit
	size := headerSize + stride*s.width
	s.block = slices.Grow(s.block[:0], size)[:size]
	clear(s.block)
	for i, number := range [...]float64{
		float64(stride), float64(count), float64(view.Me()), float64(view.Viewpoint()), float64(view.Seat()), float64(view.Tick()),
	} {
		putFloat(s.block, i, number)
	}
	body, row := s.block[headerSize:], 0
	for table := range ecs.Tables(w) {
		entities := table.Entities()
		for i, e := range entities {
			putFloat(body, row+i, float64(e))
			putFloat(body, stride+row+i, float64(view.Origin(e)))
		}
		for _, id := range w.Raw().Components(entities[0]) {
			if p := &s.parts[id]; p.shown {
				p.put(body[p.start*stride:], stride, row, len(entities), w.Raw().PeekColumn(table, id))
			}
		}
		row += len(entities)
	}
	return s.block
}

// put lays count values out from a row on, field by field, since a call for each costs much in WebAssembly.
func (p *part) put(columns []byte, stride, row, count int, values []byte) {
	for i := range count {
		columns[row+i] = 1
	}
	size, start := len(values)/count, stride
	for _, from := range p.scalars {
		to := columns[start+row*from.Size:]
		for i := range count {
			switch value := values[i*size:]; from.Size {
			case 1:
				to[i] = value[from.Offset]
			case 2:
				*(*[2]byte)(to[2*i:]) = [2]byte(value[from.Offset:])
			case 4:
				*(*[4]byte)(to[4*i:]) = [4]byte(value[from.Offset:])
			default:
				putFloat(to, i, from.Number(value))
			}
		}
		start += stride * from.Size
	}
}
