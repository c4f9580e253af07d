package replay

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// maxLanes bounds what a damaged entry can make a reader allocate.
const maxLanes = 1 << 12

var errMalformed = errors.New("an entry is malformed")

// Entry is one thing that a journal was told. Its slices are valid until the next is read.
type Entry struct {
	Kind ecs.Entry
	Seat ecs.SeatID
	// An input, a move and a suspicion have Lanes; the others have Data.
	Data  []byte
	Lanes []int32
}

func hasLanes(kind ecs.Entry) bool { return kind >= ecs.EntryInput && kind <= ecs.EntrySuspicion }

// context is what an entry is coded against. It starts afresh in each block, so that a block can be read alone.
type context struct {
	seat  ecs.SeatID
	lanes [ecs.EntrySuspicion - ecs.EntryInput + 1][][]int32 // by kind and seat
}

func (c *context) reset() {
	c.seat = 0
	for _, seats := range c.lanes {
		for _, lanes := range seats {
			clear(lanes)
		}
	}
}

// last returns the lanes of a seat's last entry of a kind.
func (c *context) last(kind ecs.Entry, seat ecs.SeatID, count int) []int32 {
	seats := &c.lanes[kind-ecs.EntryInput]
	if int(seat) >= len(*seats) {
		*seats = append(*seats, make([][]int32, int(seat)+1-len(*seats))...)
	}
	if len((*seats)[seat]) != count {
		(*seats)[seat] = make([]int32, count)
	}
	return (*seats)[seat]
}

func (c *context) appendHead(buf []byte, kind ecs.Entry, seat ecs.SeatID, count int) []byte {
	buf = binary.AppendVarint(append(buf, byte(kind)), int64(seat)-int64(c.seat))
	c.seat = seat
	return binary.AppendUvarint(buf, uint64(count))
}

// appendLanes writes, for each eight lanes, a byte that says which have changed, and then by how much.
func (c *context) appendLanes(buf []byte, kind ecs.Entry, seat ecs.SeatID, lanes []int32) []byte {
	buf = c.appendHead(buf, kind, seat, len(lanes))
	last, mask := c.last(kind, seat, len(lanes)), 0
	for i, lane := range lanes {
		if i%8 == 0 {
			mask, buf = len(buf), append(buf, 0)
		}
		if lane != last[i] {
			buf[mask] |= 1 << (i % 8)
			buf, last[i] = binary.AppendVarint(buf, int64(lane-last[i])), lane
		}
	}
	return buf
}

// Reader reads the entries of a block. Its zero value has none.
type Reader struct {
	context
	rest []byte
	err  error
}

// Reset starts on a block's [Block.Entries].
func (r *Reader) Reset(entries []byte) {
	r.reset()
	r.rest, r.err = entries, nil
}

// Err reports entries that no recorder wrote.
func (r *Reader) Err() error { return r.err }

// peek returns the kind of the next entry, or zero.
func (r *Reader) peek() ecs.Entry {
	if len(r.rest) == 0 {
		return 0
	}
	return ecs.Entry(r.rest[0])
}

// Next returns the next entry, or false at the end or at an error.
func (r *Reader) Next() (Entry, bool) {
	if len(r.rest) == 0 {
		return Entry{}, false
	}
	e := Entry{Kind: ecs.Entry(r.take(1)[0])}
	r.seat += ecs.SeatID(r.signed())
	e.Seat = r.seat
	switch count := r.number(); {
	case !hasLanes(e.Kind):
		e.Data = r.take(count)
	case count > maxLanes:
		r.fail()
	default:
		e.Lanes = r.last(e.Kind, e.Seat, int(count))
		for eight := range slices.Chunk(e.Lanes, 8) {
			r.change(eight)
		}
	}
	return e, r.err == nil
}

func (r *Reader) change(lanes []int32) {
	for _, mask := range r.take(1) {
		for i := range lanes {
			if mask>>i&1 != 0 {
				lanes[i] += int32(r.signed())
			}
		}
	}
}

func (r *Reader) fail() { r.rest, r.err = nil, errMalformed }

func (r *Reader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *Reader) number() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *Reader) signed() int64 {
	v := r.number()
	return int64(v>>1) ^ -int64(v&1)
}
