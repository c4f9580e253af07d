package stream

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// MaxSeatBits is the size of the largest seat section.
const MaxSeatBits = TagBits + 16 + 8 + 2 + 3 + 2*(65+65)

// Seat is what a client knows of its seat. The server repeats it until it is acknowledged.
type Seat struct {
	ID                  ecs.SeatID
	Team                ecs.Team
	Controls, Viewpoint ecs.Entity
	// Tier is the grade of the link, and Divisor, from 1 to 8, how many times slower the outer rings are for it.
	Tier, Divisor uint8
}

// Write writes a whole section.
func (s Seat) Write(w *codec.Writer) {
	WriteTag(w, SeatState)
	w.Bits(uint64(s.ID), 16)
	w.Bits(uint64(s.Team), 8)
	for _, e := range [...]ecs.Entity{s.Controls, s.Viewpoint} {
		w.Gamma(e.Index())
		w.Gamma(e.Generation())
	}
	w.Bits(uint64(s.Tier), 2)
	w.Bits(uint64(max(s.Divisor, 1)-1), 3)
}

// ReadSeat reads a section that follows its tag.
func ReadSeat(r *codec.Reader) Seat {
	return Seat{
		ecs.SeatID(r.Bits(16)), ecs.Team(r.Bits(8)),
		wire.NewEntity(r.Gamma(), r.Gamma()), wire.NewEntity(r.Gamma(), r.Gamma()),
		uint8(r.Bits(2)), uint8(r.Bits(3)) + 1,
	}
}
