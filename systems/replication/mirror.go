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

// ReadRecords reads a section that follows its tag.
func (m *Mirror) ReadRecords(r *codec.Reader, frame uint64) error {
	page, ok := readPage(r)
	if !ok {
		return stream.ErrMalformed
	}
	for more := true; more; more = r.Bool() {
		if err := m.readBatch(r, frame, page); err != nil {
			return err
		}
	}
	return nil
}

// batch is what the deltas of one form share.
type batch struct {
	frame     uint64
	bases     [3]uint64 // the baselines' frames; the last one present stands in for those absent
	predictor codec.Predictor
}

func (m *Mirror) readBatch(r *codec.Reader, frame uint64, page int) error {
	f, ok := readForm(r)
	ages := f.ages()
	if !ok || uint64(slices.Max(ages[:])) > frame {
		return stream.ErrMalformed
	}
	b := batch{frame: frame}
	if !f.full() {
		b.predictor = codec.NewPredictor(ages)
		b.bases = [3]uint64{frame - uint64(ages[0]), frame - uint64(max(ages[0], ages[1])), frame - uint64(max(ages[0], ages[1], ages[2]))}
	}
	for slots := readList(r); slots.left > 0; {
		if !slots.next(r) {
			return stream.ErrMalformed
		}
		var err error
		if f.full() {
			err = m.readFull(r, frame, page, slots.slot, f.audience())
		} else {
			err = m.readDelta(r, &b, m.find(page, slots.slot))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) readFull(r *codec.Reader, frame uint64, page, slot int, audience ecs.Audience) error {
	e := wire.NewEntity(uint32(page*wire.PageSize+slot), r.Gamma())
	shape := m.readShape(r, audience)
	sample := m.sample[:shape.Lanes]
	for _, part := range shape.Parts {
		r.Full(part.Plan.Lanes, part.Of(sample))
	}
	if r.Err() != nil || e.Generation() == 0 {
		return stream.ErrMalformed
	}
	t := m.ensure(page, slot)
	switch returns := !t.Alive() && frame >= t.removed; {
	case t.len() == 0:
		t.Entity, t.Shape = e, shape
	case t.Entity == e && t.Shape == shape && !returns:
	case frame < t.newestFrame():
		return ErrLate
	case t.Entity == e && !returns:
		t.reshape(shape, frame, sample)
	default:
		// The old track lives on with whoever is still drawing it.
		next := &Track{Entity: e, Shape: shape, floor: frame, removed: t.removed}
		if t.Alive() {
			t.removed = max(frame, t.newestFrame()+1)
			m.list(t)
		}
		t, m.pages[page][slot] = next, next
	}
	return m.store(t, frame, sample)
}

func (m *Mirror) readDelta(r *codec.Reader, b *batch, t *Track) error {
	if t.len() == 0 {
		return m.lacking(b.frame)
	}
	if len(t.frames) == cap(t.frames) || len(t.lanes)+t.Shape.Lanes > cap(t.lanes) {
		t.makeRoom(b.frame)
	}
	at0 := t.before(b.bases[0], len(t.frames))
	at1 := t.before(b.bases[1], at0+1)
	at2 := t.baseline(b.bases[2], at1+1)
	if at2 < 0 {
		return m.lacking(b.frame)
	}
	// The sample is decoded where it most likely belongs: after the newest.
	lanes, width := t.lanes[:cap(t.lanes)], t.Shape.Lanes
	end, b0, b1, b2 := len(t.lanes), at0*width, at1*width, at2*width
	var base [3][]int32
	for i := range t.Shape.Parts {
		part := &t.Shape.Parts[i]
		own := lanes[part.First:]
		switch format := part.Plan.Lanes; {
		case part.guided:
			velocity := lanes[part.First-len(format):]
			r.Guided(part.Guide, &b.predictor, own[end:][:len(format)], own[b0:], velocity[end:], velocity[b0:])
		case part.Status:
			r.Status(format, own[end:], own[b0:])
		case len(format) > 0:
			base[0], base[1], base[2] = own[b0:], own[b1:], own[b2:]
			r.Delta(format, &b.predictor, own[end:], &base)
		}
	}
	if r.Err() != nil {
		return stream.ErrMalformed
	}
	// A baseline newer than the sample that it found says that the entity rested until then.
	rested := t.frames[at0] < b.bases[0]
	if !rested && b.frame >= t.newestFrame() && b.frame >= t.floor {
		t.frames, t.lanes = append(t.frames, b.frame), t.lanes[:end+width]
		m.list(t)
		return nil
	}
	sample := m.sample[:width]
	copy(sample, lanes[end:])
	if rested {
		m.resting = append(m.resting[:0], t.sample(at0)...)
		t.insert(b.bases[0], m.resting)
	}
	return m.store(t, b.frame, sample)
}

func (m *Mirror) store(t *Track, frame uint64, sample []int32) error {
	if frame < t.floor {
		return ErrLate
	}
	t.insert(frame, sample)
	m.list(t)
	return nil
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
