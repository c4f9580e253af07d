package replication

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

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
