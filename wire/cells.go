package wire

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tickwire/tickwire/wire/codec"
)

// blockCells is how many cells [Cells.Write] can pass over at once, such as those of a list's unused end.
const blockCells = 64

// Cells is one value of a table, as it was last sent or received.
type Cells struct {
	// Revision rises by one with each change. It is 64 bits wide, and never travels.
	Revision uint64
	// Drifting says that a deadband has held back a change.
	Drifting bool

	table     *Table
	lanes     []int32
	texts     []string
	revisions []uint64 // at which each cell last changed
	blocks    []uint64 // the latest of those in each block
	textBytes int
	changed   bool
}

// NewCells returns the zero value's cells.
func (t *Table) NewCells() *Cells {
	return &Cells{
		table: t, lanes: slices.Clone(t.blank), texts: make([]string, t.texts),
		revisions: make([]uint64, len(t.cells)), blocks: make([]uint64, (len(t.cells)+blockCells-1)/blockCells),
	}
}

// Update takes in a value, and reports whether any cell changed. With exact set,
// deadbands hold nothing back. An error names a field that is too long.
func (c *Cells) Update(value unsafe.Pointer, exact bool) (changed bool, err error) {
	c.changed, c.Drifting = false, false
	if err = c.update(&c.table.root, value, 0, exact); c.changed {
		c.Revision++
	}
	return c.changed, err
}

func (c *Cells) update(n *node, at unsafe.Pointer, first int, exact bool) (err error) {
	switch n.kind {
	case plain:
		c.updatePlain(n, at, first, exact)
		return nil
	case group:
		for i := 0; i < len(n.parts) && err == nil; first, i = first+n.parts[i].cells, i+1 {
			err = c.update(&n.parts[i], unsafe.Add(at, n.parts[i].offset), first, exact)
		}
		return err
	}
	elements, count := n.elements(at)
	switch {
	case count > n.limit:
		return n.tooLong(count)
	case n.kind == text:
		text := n.text(at)
		if n.of.Kind() != reflect.String && text != c.texts[c.table.cells[first].text-1] {
			text = strings.Clone(text) // the game may write to those bytes again
		}
		c.setText(first, text)
		return nil
	case n.kind == list:
		// What is cut off is blanked, or a later viewer would be sent it.
		for gone, size := first+1+count*n.parts[0].cells, n.parts[0].cells; gone < first+1+int(c.lanes[first])*size; gone++ {
			c.setLane(gone, c.table.blank[gone])
			c.setText(gone, "")
		}
		exact = exact || count != int(c.lanes[first])
		c.setLane(first, int32(count))
		first++
	}
	for i := 0; i < count && err == nil; i++ {
		err = c.update(&n.parts[0], n.element(elements, i), first+i*n.parts[0].cells, exact)
	}
	return err
}

func (c *Cells) updatePlain(n *node, at unsafe.Pointer, first int, exact bool) {
	held := n.deadband > 0 && !exact && c.moved(n, at, first) < n.deadband
	for i := range n.plan.Fields {
		var lanes [maxFieldLanes]int32
		f := &n.plan.Fields[i]
		f.quantize(lanes[:f.Width], n.memory(at))
		for j, lane := range lanes[:f.Width] {
			if !held {
				c.setLane(first+f.Lane+j, lane)
			}
			c.Drifting = c.Drifting || c.lanes[first+f.Lane+j] != lane
		}
	}
}

// moved returns how far a number or vector is from the one last sent.
func (c *Cells) moved(n *node, at unsafe.Pointer, first int) float64 {
	var squared float64
	for i := range n.plan.Fields {
		f := &n.plan.Fields[i]
		step := f.Number(n.memory(at)) - f.Value(c.lanes[first+f.Lane], c.lanes[first+f.Lane+f.Width-1])
		if f.angle {
			step = math.Remainder(step, turn)
		}
		squared += float64(step * step)
	}
	return math.Sqrt(squared)
}

func (c *Cells) setLane(i int, lane int32) {
	if c.lanes[i] != lane {
		c.lanes[i] = lane
		c.revise(i)
	}
}

// setText keeps the text, which must never change.
func (c *Cells) setText(i int, text string) {
	if place := c.table.cells[i].text - 1; place >= 0 && c.texts[place] != text {
		c.textBytes += len(text) - len(c.texts[place])
		c.texts[place] = text
		c.revise(i)
	}
}

func (c *Cells) revise(i int) {
	c.revisions[i], c.blocks[i/blockCells], c.changed = c.Revision+1, c.Revision+1, true
}

// Size returns at least as many bits as [Cells.Write] takes.
func (c *Cells) Size() int { return 1 + c.table.bits + 8*c.textBytes }

// Write codes the cells that have changed since a revision. Since zero, that is
// all that a reader with the zero value needs.
func (c *Cells) Write(w *codec.Writer, since uint64) {
	next := 0
	for block, latest := range c.blocks {
		for i := block * blockCells; latest > since && i < min((block+1)*blockCells, len(c.lanes)); i++ {
			if c.revisions[i] <= since || since == 0 && c.isBlank(i) {
				continue
			}
			w.Gamma(uint32(i-next) + 1)
			if cell := c.table.cells[i]; cell.text != 0 {
				writeText(w, c.texts[cell.text-1])
			} else {
				writeLane(w, cell.width, c.lanes[i])
			}
			next = i + 1
		}
	}
	w.Gamma(0)
}

func (c *Cells) isBlank(i int) bool {
	if text := c.table.cells[i].text; text != 0 {
		return c.texts[text-1] == ""
	}
	return c.lanes[i] == c.table.blank[i]
}

// Read applies what [Cells.Write] wrote, and reports whether it was well formed.
func (c *Cells) Read(r *codec.Reader) bool {
	for i := -1; ; {
		step := r.Gamma()
		if step == 0 || uint64(step) >= uint64(len(c.lanes)-i) {
			c.Revision++
			return step == 0 && r.Err() == nil
		}
		i += int(step)
		if cell := c.table.cells[i]; cell.text != 0 {
			text, ok := readText(r, int(cell.limit))
			if c.setText(i, text); !ok {
				return false
			}
		} else if lane := readLane(r, cell.width); cell.limit == 0 || lane <= cell.limit {
			c.setLane(i, lane)
		} else {
			return false
		}
	}
}

// Replace makes the cells those of another value, noting which change.
func (c *Cells) Replace(with *Cells) {
	for i, cell := range c.table.cells {
		if c.setLane(i, with.lanes[i]); cell.text != 0 {
			c.setText(i, with.texts[cell.text-1])
		}
	}
	c.Revision++
}

// Changed reports whether one of the [Message.Fields] has changed since a revision.
func (c *Cells) Changed(field int, since uint64) bool {
	revisions := c.revisions[c.table.starts[field]:][:c.table.root.parts[field].cells]
	return slices.ContainsFunc(revisions, func(revision uint64) bool { return revision > since })
}

// Load stores the cells in a value. Its slices are fresh, so older copies keep theirs.
func (c *Cells) Load(value unsafe.Pointer) { c.load(&c.table.root, value, 0) }

func (c *Cells) load(n *node, at unsafe.Pointer, first int) {
	switch n.kind {
	case plain:
		n.plan.Dequantize(n.memory(at), c.lanes[first:])
		return
	case text:
		n.setText(at, c.texts[c.table.cells[first].text-1])
		return
	case group:
		for i := 0; i < len(n.parts); first, i = first+n.parts[i].cells, i+1 {
			c.load(&n.parts[i], unsafe.Add(at, n.parts[i].offset), first)
		}
		return
	case list:
		n.allocate(at, int(c.lanes[first]))
		first++
	}
	elements, count := n.elements(at)
	for i := range count {
		c.load(&n.parts[0], n.element(elements, i), first+i*n.parts[0].cells)
	}
}
