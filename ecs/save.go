package ecs

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/exact"
)

// A save names every component and field that it holds, so that a build which
// adds or drops some can still restore it. docs/saves.md gives the format.
const (
	saveMagic   = "TWSV"
	saveVersion = 1

	// These flags stand above a seat's id.
	seatAway   = 1 << 16
	seatKicked = 1 << 17
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Save appends the world's whole state to buf, bit for bit: a world restored
// from it visits entities in the same order, hands out the same ids and draws
// the same random numbers. Equal worlds give equal bytes. It panics if called
// from a system or a query.
func (w *World) Save(buf []byte) []byte {
	snapshot := Snapshot{Verbatim: true}
	w.Copy(&snapshot)
	return snapshot.Save(buf)
}

// Save appends what [World.Save] would have at the time of the copy, but with
// zero for each float that cannot have been meant: a NaN, or an infinity in a field
// that has a range. [Snapshot.NonFinite] names those fields.
func (s *Snapshot) Save(buf []byte) []byte {
	s.nonFinite = s.nonFinite[:0]
	out := saver(append(buf, saveMagic...))
	out.number(saveVersion)
	out.text(s.game.name)
	random, _ := s.pcg.MarshalBinary() // cannot fail
	out.text(string(random))
	out.match(s)
	out.number(s.tick, uint64(len(s.seats)))
	for i := range s.seats {
		out.seat(&s.seats[i])
	}

	out.number(uint64(len(s.resources)))
	for i, r := range s.game.resources {
		out.fields(r.plan)
		out.column(s, r.plan, s.resources[i], 1)
	}
	out.number(uint64(len(s.game.components)))
	for _, c := range s.game.components {
		out.fields(c.Plan)
	}
	out.tables(s)
	out.sections(s)
	return binary.LittleEndian.AppendUint32(out, crc32.Checksum(out[len(buf):], castagnoli))
}

func (s *Snapshot) report(field string) {
	if !slices.Contains(s.nonFinite, field) {
		s.nonFinite = append(s.nonFinite, field)
	}
}

type saver []byte

func (s *saver) number(values ...uint64) {
	for _, v := range values {
		*s = binary.AppendUvarint(*s, v)
	}
}

func (s *saver) text(text string) {
	s.number(uint64(len(text)))
	*s = append(*s, text...)
}

func (s *saver) list(values []uint32) {
	s.number(uint64(len(values)))
	out := s.extend(4 * len(values))
	for i, v := range values {
		binary.LittleEndian.PutUint32(out[4*i:], v)
	}
}

// extend appends n bytes for the caller to fill.
func (s *saver) extend(n int) []byte {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

func (s *saver) flag(set bool) {
	if *s = append(*s, 0); set {
		(*s)[len(*s)-1] = 1
	}
}

func (s *saver) match(from *Snapshot) {
	s.number(from.settings.Seed, uint64(from.settings.Seats))
	s.text(from.settings.Match)
	s.number(uint64(len(from.settings.Roster)))
	for i, player := range from.settings.Roster {
		s.player(player)
		s.flag(from.match.arrived[i])
	}
	s.flag(from.match.closed)
	s.flag(from.match.ended)
	s.text(from.match.reason)
}

func (s *saver) seat(seat *Seat) {
	s.player(Player{seat.player, seat.party, seat.Team, seat.claims})
	id := uint64(seat.id)
	if seat.away {
		id |= seatAway
	}
	if seat.kicked {
		id |= seatKicked
	}
	s.number(id, uint64(seat.controls), uint64(seat.follows), uint64(math.Float32bits(seat.Suspicion)))
}

func (s *saver) player(p Player) {
	s.text(p.ID)
	s.text(p.Party)
	s.number(uint64(p.Team), uint64(len(p.Claims)))
	for _, name := range slices.Sorted(maps.Keys(p.Claims)) {
		s.text(name)
		s.text(p.Claims[name])
	}
}

func (s *saver) fields(plan *wire.Plan) {
	s.text(plan.Name)
	s.number(uint64(len(plan.Leaves)))
	for _, leaf := range plan.Leaves {
		s.text(leaf.Path)
		s.text(leaf.Kind.String())
	}
}

func (s *saver) tables(from *Snapshot) {
	s.list(from.store.Generations)
	s.number(uint64(len(from.store.Tables)))
	layouts := from.store.Pages()
	for i, t := range from.store.Tables {
		s.text(string(t.Components))
		s.number(uint64(len(t.Entities)))
		indexes := s.extend(4 * len(t.Entities))
		for row, e := range t.Entities {
			binary.LittleEndian.PutUint32(indexes[4*row:], e.Index())
		}
		s.list(layouts[i].Pages)
		s.list(layouts[i].Regions)
		for at, id := range t.Components {
			s.column(from, from.game.components[id].Plan, t.Columns[at], len(t.Entities))
		}
	}
}

// column writes field by field, which leaves out padding and the garbage in it.
func (s *saver) column(from *Snapshot, plan *wire.Plan, values []byte, rows int) {
	for i := 0; i < len(plan.Leaves) && rows > 0; i++ {
		leaf := plan.Leaves[i]
		run := s.extend(rows * leaf.Size)
		copyScalars(run, leaf.Size, values[leaf.Offset:], plan.Size, leaf.Size, rows)
		if leaf.IsFloat() && !from.Verbatim && scrub(run, plan, leaf) {
			from.report(plan.Describe(leaf.Path))
		}
	}
}

func scrub(run []byte, plan *wire.Plan, leaf wire.Leaf) (zeroed bool) {
	for end := leaf.Size; end <= len(run); end += leaf.Size {
		// The top byte rules out all but the very largest of finite numbers.
		if run[end-1]&0x7f == 0x7f && exact.ScrubFloat(run[end-leaf.Size:end], plan.Ranged(leaf)) {
			zeroed = true
		}
	}
	return zeroed
}

// copyScalars copies scalars of one size between two strides. Either side may
// be the little-endian one, since swapping bytes is its own reverse.
func copyScalars(to []byte, toStride int, from []byte, fromStride, size, count int) {
	for i := range count {
		switch to, from := to[i*toStride:], from[i*fromStride:]; size {
		case 1:
			to[0] = from[0]
		case 2:
			binary.LittleEndian.PutUint16(to, binary.NativeEndian.Uint16(from))
		case 4:
			binary.LittleEndian.PutUint32(to, binary.NativeEndian.Uint32(from))
		default:
			binary.LittleEndian.PutUint64(to, binary.NativeEndian.Uint64(from))
		}
	}
}
