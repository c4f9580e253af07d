package replay

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/motion"
)

const (
	// A block ends after a second of play, or at the end of the tick in which it passes fullBlock bytes.
	fullBlock = 1 << 20
	// maxBlock is the most that a block may hold. One that would pass it is dropped.
	maxBlock   = 64 << 20
	usualBlock = 64 << 10
	// spareBlocks is how many are kept for reuse.
	spareBlocks = 4
)

// Options sets up a [Recorder]. Only Sink is required.
type Options struct {
	// Sink is given each block, on the tick, and must not wait. If it returns true
	// it owns the block until [Block.Release]. If it returns false the block is
	// dropped, and the next starts with a keyframe.
	Sink func(*Block) bool
	// KeyframeEvery is the play between saves, which bounds the work of a seek: 30 s by default.
	KeyframeEvery time.Duration
	// Telemetry leaves out hashes and keyframes, and adds players' ids and positions.
	// Such blocks can be read alone, but not replayed.
	Telemetry bool
}

// Block is about a second of a recording.
type Block struct {
	// It holds the Ticks ticks that follow tick After.
	After, Ticks uint64
	// Keyframe, if not nil, is the world at tick After.
	Keyframe *ecs.Snapshot
	// Entries is for a [Reader]. For telemetry, read those of [Block.Batch].
	Entries []byte

	recorder *Recorder
}

// Release hands a block back for reuse. Any goroutine may call it.
func (b *Block) Release() {
	if b.Keyframe != nil {
		offer(b.recorder.spareKeyframes, b.Keyframe)
	}
	offer(b.recorder.spareBlocks, b)
}

func offer[T any](spares chan *T, spare *T) {
	select {
	case spares <- spare:
	default:
	}
}

func reuse[T any](spares chan *T) *T {
	select {
	case spare := <-spares:
		return spare
	default:
		return new(T)
	}
}

// Recorder notes all that enters one world. Only the world's goroutine may use it.
type Recorder struct {
	world   *ecs.World
	options Options
	game    *ecs.Game
	digest  *ecs.Digest   // nil for telemetry
	motion  *motion.Rules // nil but for telemetry

	context
	block      *Block
	overflowed bool
	sums       []uint32 // as last written in this block
	changed    []byte
	keyframeAt uint64 // the tick from which one is due
	dropped    uint64

	spareBlocks    chan *Block
	spareKeyframes chan *ecs.Snapshot
}

// Record starts recording a world, between its ticks. A world may have several recorders.
func Record(w *ecs.World, options Options) *Recorder {
	options.KeyframeEvery = cmp.Or(options.KeyframeEvery, 30*time.Second)
	r := &Recorder{world: w, game: w.Game(), options: options, spareBlocks: make(chan *Block, spareBlocks), spareKeyframes: make(chan *ecs.Snapshot, 1)}
	if options.Telemetry {
		r.motion = motion.NewRules(r.game)
	} else {
		r.digest = ecs.NewDigest(w)
		r.sums = make([]uint32, len(r.digest.Names))
	}
	r.attach()
	r.begin()
	return r
}

// Header returns what a file must say of the recorded game.
func (r *Recorder) Header() Header {
	game := r.game
	h := Header{Game: game.Name(), Schema: schemaOf(game), TickRate: game.Rates().Simulate, Labels: *ecs.Extension[labels](game)}
	if r.digest != nil {
		h.Fields = r.digest.Names
	}
	return h
}

func schemaOf(game *ecs.Game) string { return fmt.Sprintf("%016x", game.Schema()) }

// DroppedTicks counts the ticks that the recording lacks.
func (r *Recorder) DroppedTicks() uint64 { return r.dropped }

// Close hands the sink what is left. It does not read the world, so it may follow
// a panic, which the replay will then repeat. It does nothing a second time.
func (r *Recorder) Close() {
	if r.block != nil {
		r.detach()
		r.seal()
	}
}

func (r *Recorder) begin() {
	b := reuse(r.spareBlocks)
	*b = Block{After: r.world.Tick(), Entries: slices.Grow(b.Entries[:0], usualBlock), recorder: r}
	r.block, r.overflowed = b, false
	r.reset()
	clear(r.sums)
	if r.options.Telemetry {
		r.notePlayers()
	} else if b.After >= r.keyframeAt {
		b.Keyframe, r.keyframeAt = reuse(r.spareKeyframes), b.After+uint64(r.options.KeyframeEvery/r.game.Rates().Tick())
		b.Keyframe.Verbatim = true
		r.world.Copy(b.Keyframe)
		governor.Of(r.world).NoteLinks()
	}
}

func (r *Recorder) seal() {
	b := r.block
	if r.block = nil; r.overflowed || !r.options.Sink(b) {
		r.dropped, r.keyframeAt = r.dropped+b.Ticks, 0
		b.Release()
	}
}

// journal is the recorder as its world sees it.
type journal Recorder

func (j *journal) Note(kind ecs.Entry, seat ecs.SeatID, data []byte) {
	r, b := (*Recorder)(j), j.block
	if kind == ecs.EntryDone && r.options.Telemetry {
		r.notePlaces()
	} else if kind == ecs.EntryDone {
		data = r.changedSums()
	}
	if r.hasRoom(len(data)) {
		b.Entries = append(r.appendHead(b.Entries, kind, seat, len(data)), data...)
	}
	if kind != ecs.EntryDone {
		return
	}
	if b.Ticks++; b.Ticks >= uint64(r.game.Rates().Simulate) || len(b.Entries) >= fullBlock || r.overflowed {
		r.seal()
		r.begin()
	}
}

func (j *journal) NoteLanes(kind ecs.Entry, seat ecs.SeatID, lanes []int32) {
	switch r := (*Recorder)(j); {
	case !r.hasRoom(binary.MaxVarintLen64 * len(lanes)):
	case r.options.Telemetry:
		r.copyLanes(kind, seat, lanes)
	default:
		r.block.Entries = r.appendLanes(r.block.Entries, kind, seat, lanes)
	}
}

func (r *Recorder) hasRoom(size int) bool {
	const head = 16
	r.overflowed = r.overflowed || len(r.block.Entries)+head+size > maxBlock
	return !r.overflowed
}

// changedSums lists each hash that has changed, after the count of those skipped before it.
func (r *Recorder) changedSums() []byte {
	r.changed = r.changed[:0]
	skipped := uint64(0)
	for i, sum := range r.digest.Sums() {
		if sum == r.sums[i] {
			skipped++
			continue
		}
		r.changed = binary.LittleEndian.AppendUint32(binary.AppendUvarint(r.changed, skipped), sum)
		r.sums[i], skipped = sum, 0
	}
	return r.changed
}
