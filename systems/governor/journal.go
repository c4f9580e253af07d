package governor

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// notedSize is that of a link in a journal: its tier, and its four figures.
const notedSize = 1 + 4*8

// NoteLinks tells the world's journal of every link, as the start of a recording needs.
func (g *Governor) NoteLinks() {
	for i := range g.records {
		if r := &g.records[i]; r.seat != nil {
			g.note(ecs.EntryLink, r.seat)
		}
	}
}

// note tells the journal all that game code can learn of a link, each time that it changes.
func (g *Governor) note(kind ecs.Entry, seat *ecs.Seat) {
	journal := g.world.Raw().Journal()
	if journal == nil || g.world.Seat(seat.ID()) != seat {
		return
	}
	tier, link := g.Link(seat)
	data := append(g.noted[:0], byte(tier))
	for _, figure := range [...]uint64{uint64(link.Ping), uint64(link.Jitter), math.Float64bits(link.Loss), math.Float64bits(link.Device)} {
		data = binary.LittleEndian.AppendUint64(data, figure)
	}
	journal.Note(kind, seat.ID(), data)
}

// Redo makes a seat's link what an entry says, runs the hooks if it is an
// [ecs.EntryTier], and reports whether it is well formed.
func (g *Governor) Redo(seat *ecs.Seat, kind ecs.Entry, data []byte) bool {
	if len(data) != notedSize || Tier(data[0]) >= Tiers {
		return false
	}
	figure := func(i int) uint64 { return binary.LittleEndian.Uint64(data[1+8*i:]) }
	g.Track(seat, nil)
	r := g.record(seat)
	r.link = Link{time.Duration(figure(0)), time.Duration(figure(1)), math.Float64frombits(figure(2)), math.Float64frombits(figure(3))}
	if g.setTier(r, Tier(data[0])); kind == ecs.EntryTier {
		g.runHooks(r)
	}
	return true
}
