package replication

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	slotBits     = 6
	checksumBits = 24

	// The worst cases, for finding room in a packet.
	maxPageBits  = stream.TagBits + 33
	maxCountBits = 1 + slotBits
	maxGapBits   = 13
	maxBatchBits = maxPageBits + 3 + 3*11 + 1 + maxCountBits
	maxAuditBits = maxPageBits + 11 + 1 + 2*wire.PageSize + checksumBits
)

// form is all that a record depends on, apart from its entity and frame.
type form struct {
	audience ecs.Audience
	ages     codec.Ages // all zero for full state
}

func (f form) full() bool { return f.ages[0] == 0 }

// write is shortest for the usual ages: consecutive, or evenly spaced by a slow ring.
func (f form) write(w *codec.Writer) {
	w.Gamma(uint32(f.audience))
	if w.Gamma(uint32(f.ages[0])); f.full() {
		return
	}
	second, third := f.step(1), f.step(2)
	if w.Gamma(swapOneAndZero(second)); second == 0 {
		return
	}
	if w.Bool(third == second); third != second {
		w.Gamma(third)
	}
}

// step returns how much older a baseline is than the one before, or zero if it is absent.
func (f form) step(i int) uint32 { return uint32(max(f.ages[i], f.ages[i-1]) - f.ages[i-1]) }

func swapOneAndZero(v uint32) uint32 {
	if v < 2 {
		return 1 - v
	}
	return v
}

func readForm(r *codec.Reader) (f form, ok bool) {
	audience, steps := r.Gamma(), [3]uint32{r.Gamma()}
	if steps[0] != 0 {
		steps[1] = swapOneAndZero(r.Gamma())
	}
	if steps[2] = steps[1]; steps[1] != 0 && !r.Bool() {
		steps[2] = r.Gamma()
	}
	var age uint64
	for i, step := range steps {
		if age += uint64(step); step != 0 {
			f.ages[i] = uint8(age)
		}
	}
	f.audience = ecs.Audience(audience)
	return f, audience < uint32(ecs.Audiences) && age < ecs.FrameRing
}

func writePage(w *codec.Writer, tag stream.Tag, page int) {
	stream.WriteTag(w, tag)
	w.Gamma(uint32(page - 1)) // page 0 is the client's own
}

func readPage(r *codec.Reader) (page int, ok bool) {
	page = int(min(r.Gamma(), wire.MaxPages)) + 1
	return page, page < wire.MaxPages
}

// A list of slots is its length, then the gap before each slot. Half of all lists have one.
func writeCount(w *codec.Writer, count int) {
	if w.Bool(count > 1); count > 1 {
		w.Bits(uint64(count-1), slotBits)
	}
}

func readCount(r *codec.Reader) int {
	if !r.Bool() {
		return 1
	}
	return int(r.Bits(slotBits)) + 1
}

// readSlot returns the slot after the previous one, which is -1 at first.
func readSlot(r *codec.Reader, previous int) (slot int, ok bool) {
	gap := min(r.Gamma(), wire.PageSize)
	slot = previous + 1 + int(gap)
	return slot, slot < wire.PageSize
}

func writeSlots(w *codec.Writer, slots uint64) {
	w.Bits(slots%(1<<32), 32)
	w.Bits(slots>>32, 32)
}

func readSlots(r *codec.Reader) uint64 { return r.Bits(32) | r.Bits(32)<<32 }

// An entity's checksum starts from its id and mixes in its lanes; a page's is the sum.
func checksumSeed(slot int, generation uint32) uint32 { return mix(uint32(slot), int32(generation)) }

func mix(sum uint32, lane int32) uint32 {
	sum = (sum ^ uint32(lane)) * 0x9E3779B1
	return sum ^ sum>>15
}
