package ecs

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
)

// A save names every component and field that it holds, so that a build which
// adds or drops some can still restore it. docs/saves.md gives the format.
const (
	saveMagic   = "TWSV"
	saveVersion = 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Save appends the world's whole state to buf, bit for bit: a world restored
// from it visits entities in the same order, hands out the same ids and draws
// the same random numbers. Equal worlds give equal bytes. It panics if called
// from a system or a query.
func (w *World) Save(buf []byte) []byte {
	if w.inSystem || w.deferring() {
		panic("ecs: Save must be called between ticks")
	}
	s := saver(append(buf, saveMagic...))
	s.number(saveVersion)
	s.text(w.game.name)
	random, _ := w.pcg.MarshalBinary() // cannot fail
	s.text(string(random))
	s.match(w)
	s.number(w.tick, uint64(w.seated))
	for seat := range w.Seats() {
		s.player(Player{seat.player, seat.party, seat.Team, seat.claims})
		s.number(uint64(seat.id), uint64(seat.controls), uint64(seat.follows), uint64(math.Float32bits(seat.Suspicion)))
	}

	s.number(uint64(len(w.resources)))
	for i, r := range w.game.resources {
		s.fields(r.plan)
		s.column(r.plan, w.resources[i], 1)
	}
	s.number(uint64(len(w.game.components)))
	for _, c := range w.game.components {
		s.fields(c.Plan)
	}
	s.tables(w)
	s.sections(w)
	return binary.LittleEndian.AppendUint32(s, crc32.Checksum(s[len(buf):], castagnoli))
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

func (s *saver) match(w *World) {
	s.number(w.settings.Seed, uint64(w.settings.Seats))
	s.text(w.settings.Match)
	s.number(uint64(len(w.settings.Roster)))
	for i, player := range w.settings.Roster {
		s.player(player)
		s.flag(w.match.arrived[i])
	}
	s.flag(w.match.closed)
	s.flag(w.match.ended)
	s.text(w.match.reason)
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

func (s *saver) tables(w *World) {
	layout := w.store.Layout()
	s.list(layout.Generations)
	s.number(uint64(len(layout.Tables)))
	for i, t := range w.store.Tables() {
		s.text(string(t.Components))
		s.list(layout.Tables[i].Indexes)
		s.list(layout.Tables[i].Pages)
		s.list(layout.Tables[i].Regions)
		s.columns(w.game, t)
	}
}

func (s *saver) columns(g *Game, t *store.Table) {
	for _, id := range t.Components {
		s.column(g.components[id].Plan, t.Rows(id, 0, len(t.Entities)), len(t.Entities))
	}
}

// column writes field by field, which leaves out padding and the garbage in it.
func (s *saver) column(plan *wire.Plan, values []byte, rows int) {
	for _, leaf := range plan.Leaves {
		if rows > 0 {
			copyScalars(s.extend(rows*leaf.Size), leaf.Size, values[leaf.Offset:], plan.Size, leaf.Size, rows)
		}
	}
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
