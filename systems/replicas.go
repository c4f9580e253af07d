package systems

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replica"
	"github.com/tickwire/tickwire/systems/zone"
)

// Manual is the Poll of a replica whose interest is asked only when it is
// created or invalidated, and when a player joins or is refreshed.
const Manual time.Duration = -1

// Delivery is the policy of the replicas of one type. The zero value sends them to everyone at 10 Hz.
type Delivery[T any] struct {
	// Hz is the most deltas a second, up to the rate of snapshots.
	Hz float64
	// Priority orders replicas, the highest first, when a client's budget is short.
	Priority int
	// Interest, if set, says whether a player gets a replica. Interest that it
	// invalidates or refreshes is asked in the next frame.
	Interest func(w *ecs.World, viewer *ecs.Seat, name string, value *T) bool
	// Poll is how often Interest is asked of every player: by default at Hz, or [Manual].
	Poll time.Duration
}

// Replicated declares T as a type of replica: named state that the server owns
// and clients watch, such as a scoreboard. T is a struct of up to 255 fields with
// `net` tags, and may hold strings and slices that have a len.
func Replicated[T any](delivery Delivery[T]) ecs.Option {
	const defaultHz, slowestHz = 10, 0.001
	return func(g *ecs.Game) error {
		hz, kind := cmp.Or(delivery.Hz, defaultHz), &replica.Kind{Priority: delivery.Priority}
		if !(hz >= slowestHz) || delivery.Poll < Manual {
			return fmt.Errorf("replica %s: Hz must be above zero, and Poll positive or Manual", reflect.TypeFor[T]())
		}
		if delivery.Interest != nil {
			kind.Interest = func(w *ecs.World, viewer *ecs.Seat, name string, value unsafe.Pointer) bool {
				return delivery.Interest(w, viewer, name, (*T)(value))
			}
		}
		g.Finally(func(g *ecs.Game) error {
			frames := func(seconds float64) uint64 {
				return uint64(max(math.Ceil(seconds*float64(g.Rates().Replicate)-1e-9), 1))
			}
			if kind.Period = frames(1 / hz); kind.Interest != nil && delivery.Poll != Manual {
				kind.Poll = frames(cmp.Or(delivery.Poll.Seconds(), 1/hz))
			}
			return nil
		})
		return replica.Declare(g, reflect.TypeFor[T](), kind)
	}
}

// Replica is a handle to one replica. It is plain data, so a component or a
// resource can hold it. The zero Replica, and that of a destroyed one, names nothing.
type Replica[T any] struct{ id replica.ID }

// NewReplica creates a replica, which takes over the value's slices.
// It panics if the game does not declare T with
// [Replicated], if the name is in use or over 128 bytes, or if 65,535 are alive.
func NewReplica[T any](w *ecs.World, name string, value T) Replica[T] {
	service := replica.Of(w)
	r, err := service.Create(service.Kinds.Lookup(reflect.TypeFor[T]()), name)
	if err != nil {
		panic(fmt.Errorf("systems: %w", err))
	}
	*(*T)(r.Value) = value
	return Replica[T]{r.ID}
}

// ReplicaNamed returns the replica that has this name and type, or the zero Replica.
func ReplicaNamed[T any](w *ecs.World, name string) Replica[T] {
	if r := replica.Of(w).Find(name); r != nil && r.Kind.Type == reflect.TypeFor[T]() {
		return Replica[T]{r.ID}
	}
	return Replica[T]{}
}

func (h Replica[T]) in(w *ecs.World) (*replica.Service, *replica.Replica) {
	service := replica.Of(w)
	if r := service.Get(h.id); r != nil && r.Kind.Type == reflect.TypeFor[T]() {
		return service, r
	}
	return service, nil
}

// Read returns the value, whose slices must not be changed, and whether the replica is alive.
func (h Replica[T]) Read(w *ecs.World) (value T, alive bool) {
	if _, r := h.in(w); r != nil {
		return *(*T)(r.Value), true
	}
	return value, false
}

// Write returns the value for changing in this tick, or nil if the replica is
// not alive. Only what has changed by its next delivery is sent. A string or slice
// left longer than its tag allows is then a panic.
func (h Replica[T]) Write(w *ecs.World) *T {
	service, r := h.in(w)
	if r == nil {
		return nil
	}
	service.Touch(r)
	return (*T)(r.Value)
}

// Destroy removes the replica from the server and from every client. It does nothing a second time.
func (h Replica[T]) Destroy(w *ecs.World) {
	if service, r := h.in(w); r != nil {
		service.Destroy(r)
	}
}

// Invalidate has the replica's Interest asked of every player before the next snapshot.
func (h Replica[T]) Invalidate(w *ecs.World) {
	if service, r := h.in(w); r != nil {
		service.Invalidate(r)
	}
}

// Binding is one tie between a replica and a zone. It is plain data too.
type Binding struct {
	replica replica.ID
	number  uint64
}

// Bind gives the replica to the players in a zone, and to no others, in place of
// its Interest and of any earlier Bind. A player is in a zone when the entity
// that it controls is, or else its viewpoint. Bind panics unless the game declares [Zones].
func (h Replica[T]) Bind(w *ecs.World, zoneName string) Binding {
	service, r := h.in(w)
	if r == nil {
		return Binding{}
	}
	zone.Of(w).Require()
	return Binding{h.id, service.Bind(r, zoneName)}
}

// Unbind restores what the Bind replaced. It does nothing a second time.
func (b Binding) Unbind(w *ecs.World) {
	if r := replica.Of(w).Get(b.replica); r != nil {
		replica.Of(w).Unbind(r, b.number)
	}
}

// Refresh asks every replica's Interest of one player now.
func Refresh(w *ecs.World, seat *ecs.Seat) { replica.Of(w).Refresh(seat, false) }

// Resync is [Refresh], and also sends the player each of its replicas whole.
func Resync(w *ecs.World, seat *ecs.Seat) { replica.Of(w).Refresh(seat, true) }
