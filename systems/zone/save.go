package zone

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/exact"
)

// savedZone's fields are a stored format: see docs/saves.md.
type savedZone struct {
	Name    string
	Shape   Shape
	Removed bool
	Members []ecs.Entity
	Seats   []ecs.SeatID
}

// saver is a set's memory for saving.
type saver struct {
	of      *exact.Type
	encoder *exact.Encoder
	zone    savedZone
}

// Section saves a world's zones and who is in them, so that nobody enters again after a restore.
func Section() ecs.Section {
	of := sync.OnceValue(exact.Must[savedZone])
	return ecs.Section{
		Name: "zones",
		Save: func(w *ecs.World, buf []byte) []byte {
			return ecs.StateOf(w, func(*ecs.World) *saver {
				return &saver{of(), of().NewEncoder(), savedZone{Seats: make([]ecs.SeatID, 0, usualMembers)}}
			}).save(Of(w), buf)
		},
		Restore: func(w *ecs.World, saved []byte) error { return Of(w).restore(of(), saved) },
	}
}

func (v *saver) save(s *Set, buf []byte) []byte {
	buf = append(buf, v.of.Description()...)
	for _, z := range s.zones {
		v.zone = savedZone{z.name, z.shape, z.removed, z.members, v.zone.Seats[:0]}
		for _, seat := range z.seats {
			if s.world.Seat(seat.ID()) == seat { // it may have left since the last pass
				v.zone.Seats = append(v.zone.Seats, seat.ID())
			}
		}
		buf = v.encoder.Append(buf, unsafe.Pointer(&v.zone))
	}
	return buf
}

func (s *Set) restore(of *exact.Type, saved []byte) error {
	decoder, saved, err := exact.NewDecoder(saved, of)
	for err == nil && len(saved) > 0 {
		var z savedZone
		if saved, err = decoder.Read(saved, unsafe.Pointer(&z)); err == nil {
			err = s.put(&z)
		}
	}
	return err
}

func (s *Set) put(saved *savedZone) error {
	if !saved.Shape.valid() || s.byName[saved.Name] != nil || !slices.IsSortedFunc(saved.Members, byIndex) {
		return exact.ErrMalformed
	}
	s.Put(saved.Name, saved.Shape)
	z := s.byName[saved.Name]
	z.removed, z.members = saved.Removed, append(z.members, saved.Members...)
	for _, id := range saved.Seats {
		seat := s.world.Seat(id)
		if seat == nil || z.seated.Test(uint(id)) {
			return errors.New("a zone holds a seat that the world lacks")
		}
		z.seats = append(z.seats, seat)
		z.seated.Set(uint(id))
	}
	return nil
}
