package replication

import (
	"errors"
	"iter"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

var (
	// ErrLate reports a packet that was overtaken by news which it cannot be
	// reconciled with. It must not be acknowledged, and is otherwise harmless.
	ErrLate = errors.New("replication: packet is too late to use")
	// ErrDesync reports that the mirror differs from what the server sent.
	ErrDesync = errors.New("replication: state differs from the server's")
)

// Mirror is a client's copy of the entities in its view, as tracks of samples.
type Mirror struct {
	layers     []ecs.Layer
	components []ecs.ComponentInfo
	newest     uint64
	pages      []*[wire.PageSize]*Track
	shapes     map[string]*Shape

	changed []*Track
	ended   []ending // oldest first

	shapeKey        []byte
	sample, resting []int32
}

// ending is a removal, remembered while an older packet could still undo it.
type ending struct {
	page, slot int
	frame      uint64
}

// NewMirror returns an empty mirror.
func NewMirror(game *ecs.Game) *Mirror {
	return &Mirror{layers: game.Layers(), components: game.Components(), shapes: map[string]*Shape{}, shapeKey: make([]byte, 1+len(game.Layers()))}
}

// Newest returns the newest frame of which a packet has been read.
func (m *Mirror) Newest() uint64 { return m.newest }

// Begin reads the header of a packet and returns its frame.
func (m *Mirror) Begin(r *codec.Reader) (frame uint64, err error) {
	frame = stream.ReadFrame(r, m.newest)
	switch {
	case r.Err() != nil:
		return 0, stream.ErrMalformed
	case frame+history < m.newest:
		return 0, ErrLate
	case frame > m.newest:
		m.newest = frame
		m.bury()
	}
	return frame, nil
}

// Track returns the track of a living entity, or nil.
func (m *Mirror) Track(e ecs.Entity) *Track {
	if t := m.find(e.Page()); t != nil && t.Entity == e && t.Alive() {
		return t
	}
	return nil
}

// Changed returns the tracks that have had a record or a removal since the last
// call. The result is valid until the next packet is read.
func (m *Mirror) Changed() []*Track {
	changed := m.changed
	for _, t := range changed {
		t.listed = false
	}
	m.changed = changed[:0]
	return changed
}

// Pages returns one more than the highest page of which anything has come.
func (m *Mirror) Pages() int { return len(m.pages) }

// Alive yields the tracks of a page's living entities.
func (m *Mirror) Alive(page int) iter.Seq[*Track] {
	return func(yield func(*Track) bool) {
		for slot := 0; slot < wire.PageSize && page < len(m.pages) && m.pages[page] != nil; slot++ {
			if t := m.pages[page][slot]; t.Alive() && !yield(t) {
				return
			}
		}
	}
}

// lacking explains a baseline that is not there. Only a late packet has an excuse.
func (m *Mirror) lacking(frame uint64) error {
	if frame < m.newest {
		return ErrLate
	}
	return ErrDesync
}

// ReadRemovals reads a section that follows its tag. A record of the same
// frame outranks a removal, since it is of the index's next holder.
func (m *Mirror) ReadRemovals(r *codec.Reader, frame uint64) error {
	page, pageOK := readPage(r)
	for slots := readList(r); slots.left > 0; {
		if !slots.next(r) || !pageOK || r.Err() != nil {
			return stream.ErrMalformed
		}
		t := m.ensure(page, slots.slot)
		t.removed = max(t.removed, frame)
		m.ended = append(m.ended, ending{page, slots.slot, m.newest})
		m.list(t)
	}
	return nil
}

func (m *Mirror) readShape(r *codec.Reader, audience ecs.Audience) *Shape {
	key := m.shapeKey
	key[0] = byte(audience)
	for i := range m.layers {
		if key[1+i] = 0; m.layers[i].For[audience] {
			key[1+i] = byte(r.Bits(1))
		}
	}
	if shape := m.shapes[string(key)]; shape != nil {
		return shape
	}
	shape := &Shape{Audience: audience}
	for i := range m.layers {
		if layer := &m.layers[i]; key[1+i] != 0 {
			shape.Parts = append(shape.Parts, Part{layer, shape.Lanes, layer.Guide != nil && key[i] != 0})
			shape.Components = append(shape.Components, layer.Component)
			shape.Ahead = shape.Ahead || audience == ecs.ToOwner && m.components[layer.Component].Ahead()
			shape.Lanes += len(layer.Plan.Lanes)
		}
	}
	slices.Sort(shape.Components) // the order of a table, which a velocity's layer may leave
	m.shapes[string(key)], m.sample = shape, slices.Grow(m.sample, shape.Lanes)
	return shape
}

func (m *Mirror) list(t *Track) {
	if !t.listed && t.len() > 0 {
		t.listed, m.changed = true, append(m.changed, t)
	}
}

func (m *Mirror) find(page, slot int) *Track {
	if page >= len(m.pages) || m.pages[page] == nil {
		return nil
	}
	return m.pages[page][slot]
}

func (m *Mirror) ensure(page, slot int) *Track {
	m.pages = append(m.pages, make([]*[wire.PageSize]*Track, max(page+1-len(m.pages), 0))...)
	if m.pages[page] == nil {
		m.pages[page] = new([wire.PageSize]*Track)
	}
	if m.pages[page][slot] == nil {
		m.pages[page][slot] = new(Track)
	}
	return m.pages[page][slot]
}

// bury drops the tracks of entities that were removed too long ago for any packet to mention.
func (m *Mirror) bury() {
	for ; len(m.ended) > 0 && m.ended[0].frame+history < m.newest; m.ended = m.ended[1:] {
		end := m.ended[0]
		if t := m.find(end.page, end.slot); t != nil && !t.Alive() && t.removed+history < m.newest {
			m.pages[end.page][end.slot] = nil
		}
	}
}
