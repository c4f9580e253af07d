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
	maxGapBits   = 13
	maxBatchBits = maxPageBits + 3 + 3*11 + slotBits
	maxAuditBits = maxPageBits + 11 + wire.PageSize + checksumBits
)

// form is all that a record depends on, apart from its entity and frame.
type form struct {
	audience ecs.Audience
	ages     codec.Ages // all zero for full state
}

func (f form) full() bool { return f.ages[0] == 0 }

// write codes each age as its distance from the one before; zero ends the list.
func (f form) write(w *codec.Writer) {
	w.Gamma(uint32(f.audience))
	var previous uint8
	for _, age := range f.ages {
		if age == 0 {
			w.Gamma(0)
			return
		}
		w.Gamma(uint32(age - previous))
		previous = age
	}
}

func readForm(r *codec.Reader) (f form, ok bool) {
	audience := r.Gamma()
	var age uint64
	for i := range f.ages {
		step := r.Gamma()
		if step == 0 {
			break
		}
		age += uint64(step)
		f.ages[i] = uint8(age)
	}
	f.audience = ecs.Audience(audience)
	return f, audience < uint32(ecs.Audiences) && age < ecs.FrameRing
}

func writePage(w *codec.Writer, tag stream.Tag, page int) {
	stream.WriteTag(w, tag)
	w.Gamma(uint32(page))
}

// A list of slots is its length less one, then the gap before each slot.
func writeCount(w *codec.Writer, count int) { w.Bits(uint64(count-1), slotBits) }
func readCount(r *codec.Reader) int         { return int(r.Bits(slotBits)) + 1 }

// readSlot returns the slot after the previous one, which is -1 at first.
func readSlot(r *codec.Reader, previous int) (slot int, ok bool) {
	gap := min(r.Gamma(), wire.PageSize)
	slot = previous + 1 + int(gap)
	return slot, slot < wire.PageSize
}

// An entity's checksum starts from its id and mixes in its lanes; a page's is the sum.
func checksumSeed(slot int, generation uint32) uint32 { return mix(uint32(slot), int32(generation)) }

func mix(sum uint32, lane int32) uint32 {
	sum = (sum ^ uint32(lane)) * 0x9E3779B1
	return sum ^ sum>>15
}
