package replica

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// Copy is a client's copy of one replica, for one stay in its interest.
type Copy struct {
	Kind    *Kind
	Name    string
	Cells   *wire.Cells
	Removed bool
	// Announced and Watchers are for the use of whoever calls [Mirror.Drain].
	Announced bool
	Watchers  []any

	listed bool
}

// Mirror is a client's copies of replicas.
type Mirror struct {
	kinds   *Kinds
	bySlot  map[int]*Copy
	byName  map[string]*Copy
	changed []*Copy
}

// NewMirror returns an empty mirror.
func NewMirror(game *ecs.Game) *Mirror {
	return &Mirror{kinds: ecs.Extension[Kinds](game), bySlot: map[int]*Copy{}, byName: map[string]*Copy{}}
}

// Find returns the copy of a name, or nil.
func (m *Mirror) Find(name string) *Copy { return m.byName[name] }

// All returns every copy by name. The caller must not change the map.
func (m *Mirror) All() map[string]*Copy { return m.byName }

// Drain applies the messages that have arrived whole, and returns the copies that
// they created, changed or removed, in order. The result is valid until the next call.
func (m *Mirror) Drain(lane *stream.Receiver) ([]*Copy, error) {
	for _, c := range m.changed {
		c.listed = false
	}
	for m.changed = m.changed[:0]; ; {
		message, err := lane.Peek(maxMessage)
		if message == nil {
			return m.changed, err
		}
		lane.Pop()
		var r codec.Reader
		if r.Reset(message); !m.apply(&r) {
			return m.changed, stream.ErrMalformed
		}
	}
}

func (m *Mirror) apply(r *codec.Reader) (ok bool) {
	v, slot := readHeader(r)
	c := m.bySlot[slot]
	switch {
	case v == snapshot:
		c, ok = m.applySnapshot(r, slot)
	case c == nil:
	case v == delta:
		ok = c.Cells.Read(r)
	default:
		c.Removed, ok = true, true
		delete(m.bySlot, slot)
		delete(m.byName, c.Name)
	}
	if ok && !c.listed {
		c.listed, m.changed = true, append(m.changed, c)
	}
	return ok
}

func (m *Mirror) applySnapshot(r *codec.Reader, slot int) (*Copy, bool) {
	id, length := r.Gamma(), r.Gamma()
	if uint64(id) >= uint64(len(m.kinds.list)) || length > MaxName {
		return nil, false
	}
	kind := m.kinds.list[id]
	fresh := &Copy{Kind: kind, Name: string(r.Octets(make([]byte, length))), Cells: kind.NewCells()}
	c := m.bySlot[slot]
	switch {
	case !fresh.Cells.Read(r), c != m.byName[fresh.Name], c != nil && c.Kind != kind:
		return nil, false
	case c != nil: // a resync
		c.Cells.Replace(fresh.Cells)
		return c, true
	}
	m.bySlot[slot], m.byName[fresh.Name] = fresh, fresh
	return fresh, true
}
