package events

import (
	"math"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/codec"
)

// note tells a world's journal of an event that is about to be handled.
func note(journal ecs.Journal, w *ecs.World, from *ecs.Seat, event received) {
	noted := ecs.StateOf(w, func(*ecs.World) *arena { return new(arena) })
	*noted = (*noted)[:0]
	if e, err := noted.add(event.info, event.pointer(), math.MaxInt32/2); err == nil {
		journal.Note(ecs.EntryEvent, from.ID(), noted.bytes(e))
	}
}

// Redo handles an event that a journal was told of, and reports whether it is one of the game's.
func Redo(w *ecs.World, from *ecs.Seat, data []byte) bool {
	var r codec.Reader
	r.Reset(data)
	id, events := r.Gamma(), w.Game().ClientEvents()
	if uint64(id) >= uint64(len(events)) {
		return false
	}
	info := &events[id]
	value := reflect.New(info.Message.Type).UnsafePointer()
	if info.Message.Read(&r, value, false) != nil {
		return false
	}
	w.Run(func(w *ecs.World) { info.Handle(w, from, value) })
	return true
}
