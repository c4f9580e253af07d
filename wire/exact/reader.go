package exact

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed reports bytes that no encoder wrote.
var ErrMalformed = errors.New("it is malformed")

// reader reads zeros once it has failed, so that loops end.
type reader struct {
	rest   []byte
	failed bool
	// scrubbed, if set, has skipping scrub floats, and is told of each field that it zeroes.
	scrubbed func(field string)
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) result() ([]byte, error) {
	if r.failed {
		return nil, ErrMalformed
	}
	return r.rest, nil
}

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) number(most int) int {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > uint64(most) {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return int(v)
}

func (r *reader) text() []byte { return r.take(r.number(len(r.rest))) }

// count returns how many elements or entries follow, or -1 for nil.
func (r *reader) count(n *node) int {
	if n.kind == arrayKind {
		return n.length
	}
	return r.number(len(r.rest)) - 1
}

func (r *reader) describe(n *node, depth int) {
	if n.kind = byte(r.number(structKind)); depth > maxNesting {
		r.fail()
	}
	parts := 0
	switch n.kind {
	case arrayKind:
		n.length, parts = r.number(math.MaxInt32), 1
	case sliceKind:
		parts = 1
	case mapKind:
		parts = 2
	case structKind:
		parts = r.number(len(r.rest))
	}
	for i := 0; i < parts && !r.failed; i++ {
		if n.parts = append(n.parts, node{}); n.kind == structKind {
			n.parts[i].name = string(r.text())
		}
		r.describe(&n.parts[i], depth+1)
	}
}

func (r *reader) skip(n *node) {
	count := 1
	switch {
	case n.kind < stringKind:
		if saved := r.take(widths[n.kind]); n.kind >= float32Kind && r.scrubbed != nil && !r.failed && ScrubFloat(saved, n.ranged) {
			r.scrubbed(n.path)
		}
	case n.kind == stringKind:
		r.text()
	case n.hollow():
		r.take(1)
	case n.kind != structKind:
		count = r.count(n)
	}
	for ; count > 0 && !r.failed && !n.hollow(); count-- {
		for i := range n.parts {
			r.skip(&n.parts[i])
		}
	}
}

// HasFloats reports whether [Type.Scrub] could find anything.
func (t *Type) HasFloats() bool { return t.floats }

// Scrub applies [ScrubFloat] to the encoded value that starts data, reports each
// field that it zeroes, and returns what follows the value.
func (t *Type) Scrub(data []byte, report func(field string)) (rest []byte) {
	r := reader{rest: data, scrubbed: report}
	r.skip(&t.root)
	return r.rest
}

// ScrubFloat zeroes a little-endian float that cannot have been meant: a NaN,
// or an infinity in a field that has a range. It reports whether it did.
func ScrubFloat(saved []byte, ranged bool) bool {
	var v float64
	if len(saved) == 4 {
		v = float64(math.Float32frombits(binary.LittleEndian.Uint32(saved)))
	} else {
		v = math.Float64frombits(binary.LittleEndian.Uint64(saved))
	}
	if v-v == 0 || !ranged && !math.IsNaN(v) {
		return false
	}
	clear(saved)
	return true
}
