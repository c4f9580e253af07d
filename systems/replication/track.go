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
}

// Part is one layer of a [Shape].
type Part struct {
	*ecs.Layer
	// First is the layer's first lane in a sample.
	First int
}

// Of returns the part's lanes in a sample.
func (p Part) Of(sample []int32) []int32 { return sample[p.First:][:len(p.Plan.Lanes)] }

// Track is the recent states that a client has received of one entity index.
type Track struct {
	Entity ecs.Entity
	Shape  *Shape

	frames  []uint64 // of the samples, rising
	lanes   []int32
	floor   uint64 // samples before this frame are dropped, or were of another shape
	removed uint64 // the frame of the newest removal
	index   int
	listed  bool
}

// Index returns the entity index that the track is of.
func (t *Track) Index() int { return t.index }

// Alive reports whether the newest news of the entity is a record, and not a removal.
func (t *Track) Alive() bool { return t.len() > 0 && t.newestFrame() >= t.removed }

// Newest returns the newest sample and its frame. The track must be alive.
func (t *Track) Newest() (sample []int32, frame uint64) {
	return t.sample(t.len() - 1), t.newestFrame()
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
	for n--; n >= 0 && t.frames[n] > frame; n-- {
	}
	return n
}

// restart empties the track for another entity or shape.
func (t *Track) restart(e ecs.Entity, shape *Shape, frame uint64) {
	if t.len() > 0 {
		t.floor = frame
	}
	t.Entity, t.Shape, t.frames, t.lanes = e, shape, t.frames[:0], t.lanes[:0]
}

// insert stores a sample in the order of frames.
func (t *Track) insert(frame uint64, sample []int32) {
	if len(t.frames) == cap(t.frames) {
		t.prune(frame)
	}
	at := t.before(frame, len(t.frames)) + 1
	if at == len(t.frames) {
		t.frames, t.lanes = append(t.frames, frame), append(t.lanes, sample...)
		return
	}
	t.frames, t.lanes = slices.Insert(t.frames, at, frame), slices.Insert(t.lanes, at*len(sample), sample...)
}

// prune drops the samples that no baseline can name any more. The newest of the
// old ones stays, since it is the state of all the frames up to the next.
func (t *Track) prune(frame uint64) {
	if old := t.before(frame-min(frame, history), len(t.frames)); old > len(t.frames)/4 {
		t.frames, t.lanes = slices.Delete(t.frames, 0, old), slices.Delete(t.lanes, 0, old*t.Shape.Lanes)
		t.floor = t.frames[0]
	}
}
