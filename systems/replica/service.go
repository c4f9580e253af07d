package replica

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/zone"
	"github.com/tickwire/tickwire/wire"
)

// Service holds one world's replicas.
type Service struct {
	Kinds *Kinds

	world   *ecs.World
	slots   []slot
	free    []uint16
	byName  map[string]*Replica
	viewers []*Viewer
	bySeat  map[*ecs.Seat]*Viewer
	frame   uint64
	asking  bool // an Interest function is running

	written          []*Replica   // that may have changed
	invalidated      []*Replica   // whose interest must be asked again
	polled           [][]*Replica // by kind
	bound            map[string][]*Replica
	bindings, joined uint64 // so far

	zones *zone.Set     // once a replica has been bound
	saved bitset.BitSet // the runs of slots that are as the last save found them

	spare   []*subscription
	encoder encoder
}

type slot struct {
	replica    *Replica
	generation uint32
}

// Replica is one named value.
type Replica struct {
	Kind  *Kind
	Name  string
	Value unsafe.Pointer
	ID    ID

	cells         *wire.Cells
	subscriptions []*subscription // in the order of their viewers
	binds         []bind          // the last one decides
	due           uint64          // the frame from which it may change again
	written       bool
	invalidated   bool
	destroyed     bool
	pollPlace     int
	shared        sharedEncodings
}

// ID names a replica for its whole life. The zero ID names none.
type ID struct {
	Slot       uint16
	Generation uint32
}

type bind struct {
	number uint64
	zone   string
}

// Of returns a world's service.
func Of(w *ecs.World) *Service { return ecs.StateOf(w, newService) }

func newService(w *ecs.World) *Service {
	kinds := ecs.Extension[Kinds](w.Game())
	return &Service{
		Kinds: kinds, world: w, byName: map[string]*Replica{}, bound: map[string][]*Replica{}, bySeat: map[*ecs.Seat]*Viewer{},
		polled: make([][]*Replica, len(kinds.list)), written: make([]*Replica, 0, spareBatch),
	}
}

// Create adds a replica that holds its kind's zero value.
func (s *Service) Create(kind *Kind, name string) (*Replica, error) {
	switch {
	case name == "" || len(name) > MaxName:
		return nil, fmt.Errorf("the name of a replica must be 1 to %d bytes", MaxName)
	case s.byName[name] != nil:
		return nil, fmt.Errorf("there is already a replica named %q", name)
	case len(s.free) == 0 && len(s.slots) == MaxLive:
		return nil, fmt.Errorf("a world holds at most %d replicas", MaxLive)
	case len(s.free) == 0:
		s.free, s.slots = append(s.free, uint16(len(s.slots))), append(s.slots, slot{})
	}
	number := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	r := &Replica{Kind: kind, Name: name, Value: reflect.New(kind.Type).UnsafePointer(), cells: kind.NewCells()}
	r.shared.messages = make([]sharedMessage, 0, usualStates)
	r.ID = ID{number, s.slots[number].generation + 1}
	s.slots[number], s.byName[name] = slot{r, r.ID.Generation}, r
	if kind.Poll != 0 {
		r.pollPlace, s.polled[kind.id] = len(s.polled[kind.id]), append(s.polled[kind.id], r)
	}
	s.Invalidate(r)
	s.unsaved(r)
	return r, nil
}

// Get returns a living replica, or nil.
func (s *Service) Get(id ID) *Replica {
	if int(id.Slot) >= len(s.slots) || s.slots[id.Slot].generation != id.Generation {
		return nil
	}
	return s.slots[id.Slot].replica
}

// Find returns the replica of a name, or nil.
func (s *Service) Find(name string) *Replica { return s.byName[name] }

// Destroy removes a living replica.
func (s *Service) Destroy(r *Replica) {
	for len(r.subscriptions) > 0 {
		s.unsubscribe(r, len(r.subscriptions)-1)
	}
	for _, b := range r.binds {
		s.unlist(r, b.zone)
	}
	if polled := s.polled[r.Kind.id]; r.Kind.Poll != 0 {
		last := polled[len(polled)-1]
		polled[r.pollPlace], last.pollPlace = last, r.pollPlace
		s.polled[r.Kind.id] = polled[:len(polled)-1]
	}
	r.destroyed, s.slots[r.ID.Slot].replica = true, nil
	delete(s.byName, r.Name)
	s.unsaved(r)
	// A slot whose generations have run out is retired, so that no old ID can name a new replica.
	if r.ID.Generation < math.MaxUint32 {
		s.free = append(s.free, r.ID.Slot)
	}
}

// Touch notes that a replica's value may have changed.
func (s *Service) Touch(r *Replica) {
	if s.unsaved(r); !r.written {
		r.written, s.written = true, append(s.written, r)
	}
}

// Invalidate has a replica's interest asked of every player before the next snapshot.
func (s *Service) Invalidate(r *Replica) {
	if !r.invalidated {
		r.invalidated, s.invalidated = true, append(s.invalidated, r)
	}
}

// Quiet reports whether every write has been queued for every viewer.
func (s *Service) Quiet() bool {
	return len(s.written) == 0 && !slices.ContainsFunc(s.viewers, func(v *Viewer) bool { return len(v.owed) > 0 })
}

// Prepare starts a frame. It does nothing for replicas that are quiet.
func (s *Service) Prepare(frame uint64) {
	s.frame = frame
	s.encoder.reset()
	for id, polled := range s.polled {
		if len(polled) > 0 && len(s.viewers) > 0 && frame%s.Kinds.list[id].Poll == 0 {
			for _, r := range polled {
				s.scan(r)
			}
		}
	}
	// Those that an Interest function invalidates from here on wait for the next frame.
	invalidated := len(s.invalidated)
	for i := range invalidated {
		s.invalidated[i].invalidated = false
		s.scan(s.invalidated[i])
	}
	s.invalidated = slices.Delete(s.invalidated, 0, invalidated)
	s.written = slices.DeleteFunc(s.written, func(r *Replica) bool {
		if !r.destroyed && frame < r.due {
			return false
		}
		r.written = false
		s.commit(r, false)
		return true
	})
}

// commit finds what has changed in a replica, and owes it to the subscribers.
func (s *Service) commit(r *Replica, exact bool) {
	if r.destroyed {
		return
	}
	changed, err := r.cells.Update(r.Value, exact)
	if err != nil {
		panic(fmt.Errorf("replica %q: %w", r.Name, err))
	}
	if changed {
		r.due = s.frame + r.Kind.Period
		for _, sub := range r.subscriptions {
			sub.owe()
		}
	}
}
