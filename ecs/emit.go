package ecs

import (
	"reflect"
	"slices"
	"unsafe"
)

// Reach is the kind of a [Target].
type Reach uint8

// The kinds of target.
const (
	ReachAll Reach = iota
	ReachSeat
	ReachTeam
	ReachSeeing
	ReachNear
)

// Target says who gets an event. The zero Target is everyone.
type Target struct {
	Reach  Reach
	Seat   *Seat
	Team   Team
	Entity Entity
	// Except is a seat that has fired the event for itself.
	Except *Seat
}

// Only is one player. A nil seat is nobody.
func Only(seat *Seat) Target { return Target{Reach: ReachSeat, Seat: seat} }

// OnTeam is the players of a team.
func OnTeam(team Team) Target { return Target{Reach: ReachTeam, Team: team} }

// Seeing is the players who have e in view at the next snapshot, or lose it in that one.
func Seeing(e Entity) Target { return Target{Reach: ReachSeeing, Entity: e} }

// Near is those of [Seeing] who have e in their innermost ring.
func Near(e Entity) Target { return Target{Reach: ReachNear, Entity: e} }

// Emit sends an event with the next snapshot, to a target or else to everyone.
// In a predicting client it does nothing, unless the event is an [Effect].
//
// It panics if the game does not declare T with [Event], if a field is longer
// than its tag allows, or if it is given more than one target.
func Emit[T any](w *World, event T, to ...Target) {
	w.checkGoroutine()
	info := w.game.LookupEvent(reflect.TypeFor[T](), false)
	var target Target
	if len(to) > 1 {
		panic("ecs: Emit takes one target")
	} else if len(to) == 1 {
		target = to[0]
	}
	if info.Delivery&Effect != 0 && w.sharing {
		target.Except = w.predictor(target)
	}
	if w.post == nil || w.prediction != nil && (target.Except == nil || w.prediction.Replaying) {
		return
	}
	// A copy that the world keeps spares each call an allocation.
	letter := (*T)(w.letters[info.ID])
	*letter = event
	w.post(info, target, unsafe.Pointer(letter))
	*letter = *new(T)
}

// predictor returns the seat whose client runs the same system for a target, or nil.
func (w *World) predictor(target Target) *Seat {
	if target.Reach == ReachSeat && slices.ContainsFunc(w.game.components, func(c ComponentInfo) bool { return c.Ahead() }) {
		return target.Seat
	}
	for _, id := range w.Raw().Components(target.Entity) {
		if w.game.components[id].Ahead() {
			return w.SeatOf(target.Entity)
		}
	}
	return nil
}

// OnEmit sets the function that takes emitted events. The value is valid until it returns.
func (r Raw) OnEmit(post func(info *EventInfo, to Target, value unsafe.Pointer)) {
	r.world.post, r.world.letters = post, nil
	for _, info := range r.world.game.events {
		r.world.letters = append(r.world.letters, reflect.New(info.Message.Type).UnsafePointer())
	}
}

// StateOf returns a world's one T, in which another package keeps what belongs
// to that world. It is made by create at first use, and is not saved.
func StateOf[T any](w *World, create func(*World) *T) *T {
	for _, state := range w.states {
		if found, ok := state.(*T); ok {
			return found
		}
	}
	state := create(w)
	w.states = append(w.states, state)
	return state
}
