package replication

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// history is how many frames a client keeps: the server's ring, and some more
// so that a packet which was overtaken still finds its baselines.
const history = ecs.FrameRing + 8

// Shape is the layers that a client gets of an entity, and their place in a sample.
type Shape struct {
	Audience   ecs.Audience
	Parts      []Part
	Components []ecs.ComponentID
	Lanes      int
	// Ahead says that the client owns such an entity and simulates some of it.
	Ahead bool
}

// Part returns the part that carries a component.
func (s *Shape) Part(id ecs.ComponentID) (Part, bool) {
	if i := slices.IndexFunc(s.Parts, func(p Part) bool { return p.Component == id }); i >= 0 {
		return s.Parts[i], true
	}
	return Part{}, false
}

// Part is one layer of a [Shape].
type Part struct {
	*ecs.Layer
	// First is the layer's first lane in a sample.
	First int

	guided bool // by the part before
}

// Of returns the part's lanes in a sample.
func (p Part) Of(sample []int32) []int32 { return sample[p.First:][:len(p.Plan.Lanes)] }

// Track is the recent states that a client has received of one entity, during one stay in its view.
type Track struct {
	Entity ecs.Entity
	Shape  *Shape
	// Marked is for the use of whoever takes the [Mirror.Changed] tracks.
	Marked bool

	frames  []uint64 // of the samples, rising
	lanes   []int32
	floor   uint64 // samples before this frame are dropped, or were of another shape, and are no baselines
	removed uint64 // the frame of the newest removal
	listed  bool
}

// Alive reports whether the newest news of the entity is a record, and not a removal.
func (t *Track) Alive() bool { return t.len() > 0 && t.newestFrame() >= t.removed }

// Removed returns the frame in which the entity left the view, if it is not alive.
func (t *Track) Removed() uint64 { return t.removed }

// Newest returns the newest sample and its frame.
func (t *Track) Newest() (sample []int32, frame uint64) {
	return t.sample(t.len() - 1), t.newestFrame()
}

// At returns the newest sample that is not after a frame, and its frame; or nil.
func (t *Track) At(frame uint64) (sample []int32, of uint64) {
	i := t.before(frame, t.len())
	if i < 0 {
		return nil, 0
	}
	return t.sample(i), t.frames[i]
}

// Trail returns the frames of the samples as a set of ages before a frame that
// is not older than any. Samples too old to have a bit count as age 63.
func (t *Track) Trail(newest uint64) (ages uint64) {
	for i := t.len() - 1; i >= 0 && ages>>63 == 0; i-- {
		ages |= 1 << min(newest-t.frames[i], 63)
	}
	return ages
}

func (t *Track) newestFrame() uint64 { return t.frames[len(t.frames)-1] }

func (t *Track) len() int {
	if t == nil {
		return 0
	}
	return len(t.frames)
}

func (t *Track) sample(i int) []int32 { return t.lanes[i*t.Shape.Lanes:][:t.Shape.Lanes] }

// before returns the newest of the first n samples that is not after a frame, or -1.
func (t *Track) before(frame uint64, n int) int {
	for n > 0 && t.frames[n-1] > frame {
		n--
	}
	return n - 1
}

// baseline is before, for the samples that the server may code against.
func (t *Track) baseline(frame uint64, n int) int {
	if i := t.before(frame, n); i >= 0 && t.frames[i] >= t.floor {
		return i
	}
	return -1
}

// reshape carries the samples over to the shape of a new one, so that the entity
// moves on without a hitch. Components that they lack take its values.
func (t *Track) reshape(shape *Shape, frame uint64, newest []int32) {
	lanes := slices.Repeat(newest, t.len())
	for _, to := range shape.Parts {
		from, had := t.Shape.Part(to.Component)
		value := make([]byte, to.Plan.Size)
		for i := 0; had && i < t.len(); i++ {
			from.Plan.Dequantize(value, from.Of(t.sample(i)))
			to.Plan.Quantize(to.Of(lanes[i*shape.Lanes:]), value)
		}
	}
	t.Shape, t.lanes, t.floor = shape, lanes, frame
}

// insert stores a sample in the order of frames.
func (t *Track) insert(frame uint64, sample []int32) {
	if len(t.frames) == cap(t.frames) {
		t.prune(frame)
	}
	at := t.before(frame, len(t.frames)) + 1
	if at == len(t.frames) {
		// Appending in place writes no pointer, and so meets no write barrier.
		t.frames = append(t.frames, frame)
		t.lanes = append(t.lanes, sample...)
		return
	}
	t.frames, t.lanes = slices.Insert(t.frames, at, frame), slices.Insert(t.lanes, at*len(sample), sample...)
}

// makeRoom leaves spare capacity for one more sample.
func (t *Track) makeRoom(frame uint64) {
	t.prune(frame)
	t.frames, t.lanes = slices.Grow(t.frames, 1), slices.Grow(t.lanes, t.Shape.Lanes)
}

// prune drops the samples that no baseline can name any more. The newest of the
// old ones stays, since it is the state of all the frames up to the next.
func (t *Track) prune(frame uint64) {
	if old := t.before(frame-min(frame, history), len(t.frames)); old > len(t.frames)/4 {
		t.frames, t.lanes = slices.Delete(t.frames, 0, old), slices.Delete(t.lanes, 0, old*t.Shape.Lanes)
		t.floor = max(t.floor, t.frames[0])
	}
}
