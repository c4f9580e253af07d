package replica

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/exact"
)

// slotsPerRun is how many slots are encoded again when one of them changes.
const slotsPerRun = 16

// The fields of these types, and of bind, are a stored format: see docs/saves.md.
type (
	savedService struct {
		Kinds    []savedKind
		Bindings uint64
		Free     []uint16
	}
	savedKind struct {
		Name        string
		Description []byte
	}
	savedSlot struct {
		Generation uint32
		Name       string
		Binds      []bind
	}
)

// format is how one game's replicas are saved.
type format struct {
	service, slot *exact.Type
	values        []*exact.Type // by kind
	kinds         []savedKind
}

// saveKind has the replicas of a game's newest kind saved with its worlds.
func saveKind(g *ecs.Game, kind *Kind) error {
	value, err := exact.Of(kind.Type)
	if err != nil {
		return err
	}
	f := ecs.Extension[format](g)
	if slices.ContainsFunc(f.kinds, func(k savedKind) bool { return k.Name == value.Name }) {
		return fmt.Errorf("replica %s needs a name that no other has, since saves go by name", kind.Type)
	}
	if f.values, f.kinds = append(f.values, value), append(f.kinds, savedKind{value.Name, value.Description()}); len(f.kinds) > 1 {
		return nil
	}
	f.service, f.slot = exact.Must[savedService](), exact.Must[savedSlot]()
	return ecs.Saved(ecs.Section{
		Name:    "replicas",
		Save:    func(w *ecs.World, buf []byte) []byte { return ecs.StateOf(w, f.newSaver).save(buf) },
		Restore: func(w *ecs.World, saved []byte) error { return f.restore(Of(w), saved) },
		Scrub:   f.scrub,
	})(g)
}

// saver keeps a world's slots encoded, so that quiet replicas cost a save only their copy.
type saver struct {
	*format
	of           *Service
	head, entry  *exact.Encoder
	encoders     []*exact.Encoder // by kind
	runs         [][]byte
	savedService savedService
	savedSlot    savedSlot
}

func (f *format) newSaver(w *ecs.World) *saver {
	v := &saver{format: f, of: Of(w), head: f.service.NewEncoder(), entry: f.slot.NewEncoder()}
	for _, value := range f.values {
		v.encoders = append(v.encoders, value.NewEncoder())
	}
	return v
}

// unsaved notes that a replica's slot must be encoded again.
func (s *Service) unsaved(r *Replica) { s.saved.Clear(uint(r.ID.Slot) / slotsPerRun) }

func (v *saver) save(buf []byte) []byte {
	s := v.of
	v.savedService = savedService{v.kinds, s.bindings, nilIfEmpty(s.free)}
	buf = v.head.Append(append(buf, v.service.Description()...), unsafe.Pointer(&v.savedService))
	buf = append(buf, v.slot.Description()...)
	for run := 0; run*slotsPerRun < len(s.slots); run++ {
		if run == len(v.runs) {
			v.runs = append(v.runs, nil)
		}
		if !s.saved.Test(uint(run)) {
			v.runs[run] = v.encode(v.runs[run][:0], s.slots[run*slotsPerRun:min((run+1)*slotsPerRun, len(s.slots))])
			s.saved.Set(uint(run))
		}
		buf = append(buf, v.runs[run]...)
	}
	return buf
}

func (v *saver) encode(buf []byte, slots []slot) []byte {
	for _, at := range slots {
		r := at.replica
		if v.savedSlot = (savedSlot{Generation: at.generation}); r == nil {
			buf = append(v.entry.Append(buf, unsafe.Pointer(&v.savedSlot)), 0)
			continue
		}
		v.savedSlot.Name, v.savedSlot.Binds = r.Name, nilIfEmpty(r.binds)
		buf = binary.AppendUvarint(v.entry.Append(buf, unsafe.Pointer(&v.savedSlot)), uint64(r.Kind.id)+1)
		buf = v.encoders[r.Kind.id].Append(buf, r.Value)
	}
	return buf
}

// nilIfEmpty makes a list that has been emptied save as one that was never used.
func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

func (f *format) scrub(saved []byte, report func(field string)) {
	if !slices.ContainsFunc(f.values, (*exact.Type).HasFloats) {
		return
	}
	for saved = f.service.Scrub(saved[len(f.service.Description()):], report)[len(f.slot.Description()):]; len(saved) > 0; {
		saved = f.slot.Scrub(saved, report)
		kind, n := binary.Uvarint(saved)
		if saved = saved[n:]; kind > 0 {
			saved = f.values[kind-1].Scrub(saved, report)
		}
	}
}
