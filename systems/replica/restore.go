package replica

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/exact"
)

// restoredKind reads the values of one saved kind. It has no Kind if the game has dropped it.
type restoredKind struct {
	*Kind
	decoder *exact.Decoder
	trial   *wire.Cells
}

// restore puts every replica back in its slot, so that handles stay good.
func (f *format) restore(s *Service, saved []byte) error {
	var service savedService
	saved, err := f.service.Read(saved, unsafe.Pointer(&service))
	if err != nil {
		return err
	}
	kinds, err := f.match(s, service.Kinds)
	if err != nil {
		return err
	}
	slots, saved, err := exact.NewDecoder(saved, f.slot)
	for err == nil && len(saved) > 0 {
		var at savedSlot
		if saved, err = slots.Read(saved, unsafe.Pointer(&at)); err == nil {
			saved, err = s.restoreSlot(&at, kinds, saved)
		}
	}
	if err != nil {
		return err
	}
	s.bindings = service.Bindings
	return s.restoreFree(service.Free)
}

func (f *format) match(s *Service, saved []savedKind) (kinds []restoredKind, err error) {
	for _, was := range saved {
		var kind restoredKind
		var into *exact.Type
		if id := slices.IndexFunc(f.kinds, func(k savedKind) bool { return k.Name == was.Name }); id >= 0 {
			kind.Kind, into = s.Kinds.list[id], f.values[id]
		}
		if kind.decoder, _, err = exact.NewDecoder(was.Description, into); err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func (s *Service) restoreSlot(at *savedSlot, kinds []restoredKind, saved []byte) (rest []byte, err error) {
	number, n := binary.Uvarint(saved)
	if n <= 0 || number > uint64(len(kinds)) || len(s.slots) == MaxLive || number > 0 && at.Generation == 0 {
		return nil, exact.ErrMalformed
	}
	if s.slots = append(s.slots, slot{generation: at.Generation}); number == 0 {
		return saved[n:], nil
	}
	kind := &kinds[number-1]
	if kind.Kind == nil {
		return kind.decoder.Read(saved[n:], nil)
	}
	s.free = append(s.free, uint16(len(s.slots)-1))
	s.slots[len(s.slots)-1].generation-- // for Create to raise
	r, err := s.Create(kind.Kind, at.Name)
	if err != nil {
		return nil, err
	}
	if rest, err = kind.decoder.Read(saved[n:], r.Value); err != nil {
		return nil, err
	}
	if kind.trial == nil {
		kind.trial = kind.NewCells()
	}
	if _, err = kind.trial.Update(r.Value, true); err != nil { // or it would be a panic at the first delivery
		return nil, fmt.Errorf("replica %q: %w", r.Name, err)
	}
	for _, b := range at.Binds {
		s.list(r, b)
	}
	return rest, nil
}

// restoreFree adds to the saved free list the slots of dropped kinds.
func (s *Service) restoreFree(free []uint16) error {
	var listed bitset.BitSet
	reusable := func(number int) bool {
		return number < len(s.slots) && s.slots[number].replica == nil && s.slots[number].generation < math.MaxUint32 && !listed.Test(uint(number))
	}
	for _, number := range free {
		if !reusable(int(number)) {
			return exact.ErrMalformed
		}
		listed.Set(uint(number))
	}
	s.free = free
	for number := range s.slots {
		if reusable(number) {
			s.free = append(s.free, uint16(number))
		}
	}
	return nil
}
