package replication

import (
	"math/bits"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	slotBits     = 6
	lastSlot     = wire.PageSize - 1
	shortBits    = 3
	shortList    = 2 + 1<<shortBits
	checksumBits = 24

	// The worst cases, for finding room in a packet.
	maxPageBits  = stream.TagBits + 33
	maxListBits  = 2 + slotBits
	maxGapBits   = 13
	maxBatchBits = maxPageBits + 3 + 3*11 + 1 + maxListBits + 1
	maxAuditBits = maxPageBits + 11 + 1 + 2*wire.PageSize + checksumBits
)

// code is up to 56 bits, ready to write.
type code struct {
	bits   uint64
	length uint
}

func gamma(v uint32) code {
	bits, length := codec.GammaCode(v)
	return code{bits, length}
}

func (c code) then(next code) code {
	return code{c.bits | next.bits<<(c.length&63), c.length + next.length}
}

func (c code) write(w *codec.Writer) { w.Bits(c.bits, c.length) }

// form is all that a record depends on, apart from its entity and frame: a byte
// for the age of each baseline, all zero for full state, and then the audience.
type form uint32

const ageBits, baselines = 8, len(codec.Ages{})

func formFor(audience ecs.Audience) form { return form(audience) << (baselines * ageBits) }

func (f form) audience() ecs.Audience { return ecs.Audience(f >> (baselines * ageBits)) }

func (f form) age(i int) uint8 { return uint8(f >> (i * ageBits)) }

func (f form) ages() codec.Ages { return codec.Ages{f.age(0), f.age(1), f.age(2)} }

func (f form) full() bool { return f.age(0) == 0 }

// code is shortest for the usual ages: consecutive, or evenly spaced by a slow ring.
func (f form) code() code {
	c := gamma(uint32(f.audience())).then(gamma(uint32(f.age(0))))
	if f.full() {
		return c
	}
	second, third := f.step(1), f.step(2)
	switch c = c.then(gamma(swapOneAndZero(second))); second {
	case 0:
		return c
	case third:
		return c.then(code{1, 1})
	}
	return c.then(code{0, 1}).then(gamma(third))
}

// step returns how much older a baseline is than the one before, or zero if it is absent.
func (f form) step(i int) uint32 { return uint32(max(f.age(i), f.age(i-1)) - f.age(i-1)) }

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
			f |= form(uint8(age)) << (i * ageBits)
		}
	}
	return f | formFor(ecs.Audience(audience)), audience < uint32(ecs.Audiences) && age < ecs.FrameRing
}

// pageCode starts a section. Page 0 is the client's own.
func pageCode(tag stream.Tag, page int) code {
	return code{uint64(tag), stream.TagBits}.then(gamma(uint32(page - 1)))
}

func readPage(r *codec.Reader) (page int, ok bool) {
	page = int(min(r.Gamma(), wire.MaxPages)) + 1
	return page, page < wire.MaxPages
}

// A list of slots is a lone one, or a length and then the gap before each.
func listCode(slots uint64) code {
	if lone(slots) {
		return code{uint64(bits.TrailingZeros64(slots)) << 1, 1 + slotBits}
	}
	return code{1, 1}.then(lengthCode(bits.OnesCount64(slots)))
}

func lone(slots uint64) bool { return slots&(slots-1) == 0 }

func lengthCode(count int) code {
	if count < shortList {
		return code{uint64(count-2) << 1, 1 + shortBits}
	}
	return code{uint64(count-1)<<1 | 1, 1 + slotBits}
}

var gapCodes = func() (codes [wire.PageSize]code) {
	for gap := range codes {
		codes[gap] = gamma(uint32(gap))
	}
	return codes
}()

// list reads a list of slots, between which other things may come.
type list struct {
	left, slot int
	lone       bool
}

func readList(r *codec.Reader) list {
	if many := r.Bool(); !many {
		return list{1, int(r.Bits(slotBits)), true}
	}
	if long := r.Bool(); !long {
		return list{left: int(r.Bits(shortBits)) + 2, slot: -1}
	}
	return list{left: int(r.Bits(slotBits)) + 1, slot: -1}
}

// next moves to the next slot, of which one must be left, and reports whether it is in the page.
func (l *list) next(r *codec.Reader) bool {
	switch l.left--; {
	case l.lone:
	case r.SkipOne(): // as a branch, the usual gap lets the next track be fetched before this record is decoded
		l.slot++
	default:
		l.slot += 1 + int(min(r.Gamma(), wire.PageSize))
	}
	return l.slot < wire.PageSize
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
