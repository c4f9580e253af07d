package replay

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/moderation"
)

// The kinds of entry that stand in for a world, in the blocks of [Options.Telemetry].
const (
	// EntryPlayer starts each block, once for each seat. Its data is the player's id.
	EntryPlayer ecs.Entry = 64 + iota
	// EntryPlace is where a seat's entity is; see [Entry.Place]. Each seat has [PlacesPerSecond].
	EntryPlace
)

// PlacesPerSecond is how often a seat's position is sampled.
const PlacesPerSecond = 4

const placeSize = 8 + 3*4

// Place returns what an [EntryPlace] holds, and whether the entry is one.
func (e Entry) Place() (who ecs.Entity, at ecs.Vec3, ok bool) {
	if e.Kind != EntryPlace || len(e.Data) != placeSize {
		return 0, at, false
	}
	axis := func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(e.Data[8+4*i:])) }
	return ecs.Entity(binary.LittleEndian.Uint64(e.Data)), ecs.Vec3{X: axis(0), Y: axis(1), Z: axis(2)}, true
}

// Shot returns what an [ecs.EntryShot] holds, and whether the entry is one. The victim of a miss is zero.
func (e Entry) Shot() (shooter, victim ecs.Entity, ok bool) {
	if e.Kind != ecs.EntryShot || len(e.Data) != 2*8 {
		return 0, 0, false
	}
	return ecs.Entity(binary.LittleEndian.Uint64(e.Data)), ecs.Entity(binary.LittleEndian.Uint64(e.Data[8:])), true
}

// Batch returns a block of telemetry as a batch, which outlives it. Session and Time are for the caller to fill. It is meant to run off the tick.
func (b *Block) Batch() Batch {
	game := b.recorder.game
	return Batch{
		Game: game.Name(), Schema: schemaOf(game), TickRate: game.Rates().Simulate, Limits: *ecs.Extension[moderation.Limits](game),
		After: b.After, Ticks: b.Ticks, Entries: codeLanes(b.Entries),
	}
}

// copied marks the kind of an entry whose lanes are still as they were in memory.
const copied ecs.Entry = 128

// copyLanes leaves the coding of lanes, which is most of the cost of recording, to [Block.Batch].
func (r *Recorder) copyLanes(kind ecs.Entry, seat ecs.SeatID, lanes []int32) {
	r.block.Entries = append(r.appendHead(r.block.Entries, kind|copied, seat, 4*len(lanes)), bytesOf(lanes)...)
}

func bytesOf(lanes []int32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(lanes))), 4*len(lanes))
}

func codeLanes(entries []byte) []byte {
	var (
		reader Reader
		coder  context
		lanes  []int32
	)
	coded := make([]byte, 0, len(entries)/2)
	reader.Reset(entries)
	for e, ok := reader.Next(); ok; e, ok = reader.Next() {
		if e.Kind&copied == 0 {
			coded = append(coder.appendHead(coded, e.Kind, e.Seat, len(e.Data)), e.Data...)
			continue
		}
		lanes = slices.Grow(lanes[:0], len(e.Data)/4)[:len(e.Data)/4]
		copy(bytesOf(lanes), e.Data)
		coded = coder.appendLanes(coded, e.Kind&^copied, e.Seat, lanes)
	}
	return coded
}

func (r *Recorder) notePlayers() {
	for seat := range r.world.Seats() {
		r.block.Entries = append(r.appendHead(r.block.Entries, EntryPlayer, seat.ID(), len(seat.Player())), seat.Player()...)
	}
}

// notePlaces samples the seats in turn, so that no tick pays for all.
func (r *Recorder) notePlaces() {
	w, period := r.world, max(r.game.Rates().Simulate/PlacesPerSecond, 1)
	for id, seats := 1+int(w.Tick()%uint64(period)), w.Settings().Seats; id <= seats; id += period {
		seat := w.Seat(ecs.SeatID(id))
		if seat == nil {
			continue
		}
		e := seat.Controls()
		if at, ok := r.motion.Of(w, e); ok {
			buf := binary.LittleEndian.AppendUint64(r.appendHead(r.block.Entries, EntryPlace, seat.ID(), placeSize), uint64(e))
			for _, axis := range at.Array() {
				buf = binary.LittleEndian.AppendUint32(buf, math.Float32bits(axis))
			}
			r.block.Entries = buf
		}
	}
}
