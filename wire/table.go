package wire

import (
	"cmp"
	"fmt"
	"math/bits"
)

const (
	// MaxTableFields is the most fields that a table's struct has of its own.
	MaxTableFields = 255
	maxCells       = 1 << 16
	// stepBits is the most that the steps between cells take, for each cell that they cover.
	stepBits = 3
)

// Table lays a message out as a fixed row of cells, so that only those that
// change need travel. A cell is a lane, a text, or the length of a list, which
// has cells for as many elements as it may hold. A Table is immutable.
type Table struct {
	*Message
	cells  []cell
	blank  []int32
	texts  int
	bits   int   // the most that all cells take, besides the bytes of texts
	starts []int // each field's first cell
}

type cell struct {
	width uint8
	text  int32 // 1 + its place among the texts, or 0
	limit int32 // of a text or a list
}

// NewTable lays out a message.
func NewTable(m *Message) (*Table, error) {
	switch {
	case len(m.root.parts) > MaxTableFields:
		return nil, fmt.Errorf("%s has %d fields, and the limit is %d", m.Type, len(m.root.parts), MaxTableFields)
	case m.root.cells > maxCells:
		return nil, fmt.Errorf("%s can hold over %d values; shorten its lists", m.Type, maxCells)
	}
	t := &Table{Message: m}
	for i := range m.root.parts {
		t.starts = append(t.starts, len(t.cells))
		t.lay(&m.root.parts[i])
	}
	for _, cell := range t.cells {
		t.bits += stepBits + int(cmp.Or(cell.width, maxGammaBits))
	}
	return t, nil
}

func (t *Table) lay(n *node) {
	switch n.kind {
	case plain:
		for i := range n.plan.Fields {
			for j := range n.plan.Fields[i].Width {
				t.cells = append(t.cells, cell{width: n.plan.width(&n.plan.Fields[i], j)})
			}
		}
		t.blank = append(t.blank, make([]int32, n.cells)...)
		n.plan.Quantize(t.blank[len(t.blank)-n.cells:], make([]byte, n.plan.Size))
	case text:
		t.texts++
		t.cells, t.blank = append(t.cells, cell{text: int32(t.texts), limit: int32(n.limit)}), append(t.blank, 0)
	case group:
		for i := range n.parts {
			t.lay(&n.parts[i])
		}
	default:
		if n.kind == list {
			t.cells, t.blank = append(t.cells, cell{width: uint8(bits.Len(uint(n.limit))), limit: int32(n.limit)}), append(t.blank, 0)
		}
		for i := 0; i < n.limit && n.parts[0].cells > 0; i++ {
			t.lay(&n.parts[0])
		}
	}
}
