package ecs

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/wire"
)

// maxUnreliableBits is what fits one packet, since an unreliable event is never split.
const maxUnreliableBits = 8 * 800

// Delivery says how an event travels.
type Delivery uint8

const (
	// Reliable events arrive once and in order. It is the default.
	Reliable Delivery = 1 << iota
	// High events are unreliable, and go ahead of entities.
	High
	// Low events are unreliable. They take what entities leave of the budget, and are not sent on a Poor link.
	Low
	// Unordered delivers an unreliable event even after a later one of its type.
	Unordered
	// Effect lets a [Shared] system's event fire at once in the client that
	// predicts it: the seat of [Only], or the owner of the entity of [Seeing] or
	// [Near]. It does not fire again in a replay, and the server does not send it there.
	Effect
)

// EventInfo describes a declared event.
type EventInfo struct {
	// ID numbers the events of one direction in the order of their declaration.
	ID       int
	Message  *wire.Message
	Delivery Delivery

	// For an event from clients: its rate limit, and a function that validates
	// and handles it, and reports whether it was valid.
	PerSecond, Burst float64
	Handle           func(w *World, from *Seat, event unsafe.Pointer) bool
}

// IsReliable reports whether the event takes the reliable stream.
func (e *EventInfo) IsReliable() bool { return e.Delivery&(High|Low) == 0 }

// Event declares T as something that the server tells clients, with [Emit]. T is
// a struct with `net` tags, and may hold strings and slices that have a len.
func Event[T any](delivery ...Delivery) Option {
	return func(g *Game) error { return g.addEvent(&g.events, reflect.TypeFor[T](), EventInfo{}, delivery) }
}

// Guard is what stands between a client and the handler of its event.
type Guard[T any] struct {
	// PerSecond is how many one player may send; it is required. Burst is how many
	// may come at once, by default a second's worth.
	PerSecond, Burst float64
	// Valid may change an event, or return false to drop it. It is required, unless Open is set.
	Valid func(w *World, from *Seat, event *T) bool
	// Open says that any value that the tags allow is safe to handle.
	Open bool
}

// ClientEvent declares T as something that clients tell the server. handle runs
// for each, before the next tick's systems.
func ClientEvent[T any](handle func(w *World, from *Seat, event T), guard Guard[T], delivery ...Delivery) Option {
	return func(g *Game) error {
		t := reflect.TypeFor[T]()
		switch {
		case handle == nil:
			return fmt.Errorf("client event %s needs a handler", t)
		case !(guard.PerSecond > 0) || !(guard.Burst >= 0):
			return fmt.Errorf("client event %s needs a rate limit: set its guard's PerSecond", t)
		case guard.Open == (guard.Valid != nil):
			return fmt.Errorf("client event %s needs either a Valid function or the Open mark in its guard", t)
		}
		if guard.Burst == 0 {
			guard.Burst = math.Ceil(guard.PerSecond)
		}
		return g.addEvent(&g.clientEvents, t, EventInfo{
			PerSecond: guard.PerSecond, Burst: max(guard.Burst, 1),
			Handle: func(w *World, from *Seat, event unsafe.Pointer) bool {
				valid := guard.Open || guard.Valid(w, from, (*T)(event))
				if valid {
					handle(w, from, *(*T)(event))
				}
				return valid
			},
		}, delivery)
	}
}

func (g *Game) addEvent(events *[]EventInfo, t reflect.Type, info EventInfo, delivery []Delivery) (err error) {
	for _, d := range delivery {
		info.Delivery |= d
	}
	if info.Message, err = wire.NewMessage(t); err != nil {
		return err
	}
	switch {
	case findEvent(*events, t) != nil:
		err = errors.New("is declared twice")
	case bits.OnesCount8(uint8(info.Delivery&(Reliable|High|Low))) > 1:
		err = errors.New("takes only one of Reliable, High and Low")
	case info.IsReliable() && info.Delivery&Unordered != 0:
		err = errors.New("is reliable, so it cannot be Unordered")
	case !info.IsReliable() && info.Message.MaxBits() > maxUnreliableBits:
		err = fmt.Errorf("can take over %d bytes, which only a Reliable event may", maxUnreliableBits/8)
	}
	if err != nil {
		return fmt.Errorf("event %s %w", t, err)
	}
	info.ID = len(*events)
	*events = append(*events, info)
	g.Agree("event", info.Message, info.Delivery, info.PerSecond, info.Burst)
	return nil
}

// Events returns the events that the server sends, by ID. The caller must not change them.
func (g *Game) Events() []EventInfo { return g.events }

// ClientEvents returns the events that clients send, by ID. The caller must not change them.
func (g *Game) ClientEvents() []EventInfo { return g.clientEvents }

func findEvent(events []EventInfo, t reflect.Type) *EventInfo {
	if i := slices.IndexFunc(events, func(e EventInfo) bool { return e.Message.Type == t }); i >= 0 {
		return &events[i]
	}
	return nil
}

// LookupEvent returns the event of a type that the server sends, or that clients
// do. It panics if the game declares none.
func (g *Game) LookupEvent(t reflect.Type, fromClient bool) *EventInfo {
	events, declare := g.events, "Event"
	if fromClient {
		events, declare = g.clientEvents, "ClientEvent"
	}
	info := findEvent(events, t)
	if advising && info == nil && t.Kind() == reflect.Pointer {
		panic(fmt.Sprintf("ecs: %s is not an event; name it and pass it by value, as %s", t, t.Elem()))
	} else if info == nil {
		panic(fmt.Sprintf("ecs: %s is not such an event of game %q; declare it with ecs.%s", t, g.name, declare))
	}
	return info
}
