package ecs

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
)

// usualChanges is how many changes a system can defer before the list must grow.
const usualChanges = 128

// change is a structural change that waits for the running system to end.
type change struct {
	verb      verb
	component ComponentID
	entity    Entity
	table     *store.Table
}

type verb uint8

const (
	spawn verb = iota
	despawn
	add
	remove
)

// Spawn creates an entity with these components, passed by value. Inside a
// query it returns the id at once, and the entity appears when the system ends.
// In a predicting client it returns zero, and does nothing, unless one of the
// components is an [Owner].
//
// It panics on a type that is not a component or is given twice.
func (w *World) Spawn(components ...any) Entity {
	w.checkGoroutine()
	var few [16]ComponentID
	ids, t := few[:0], w.store.Tables()[0]
	for _, component := range components {
		if component == nil {
			panic("ecs: Spawn was given a nil component")
		}
		id := w.game.id(reflect.TypeOf(component))
		if t.Mask.Has(id) {
			panic(fmt.Sprintf("ecs: Spawn was given %s twice", reflect.TypeOf(component)))
		}
		ids, t = append(ids, id), w.store.Toggle(t, id)
	}
	w.checkNewTables()
	var e Entity
	switch cluster := &w.game.cluster; {
	case w.prediction != nil:
		if e = w.predictSpawn(t); e == 0 {
			return 0
		}
	case t.Crowded() && cluster.axes != nil && t.Mask.Has(cluster.position):
		position := &components[slices.Index(ids, cluster.position)]
		e = w.store.Reserve(t, cluster.region(boxed(position, w.game.components[cluster.position].Plan.Size)))
	default:
		e = w.store.Reserve(t, 0)
	}
	if w.deferring() {
		w.deferred = append(w.deferred, change{verb: spawn, entity: e, table: t})
		for i, id := range ids {
			w.add(e, id, boxed(&components[i], w.game.components[id].Plan.Size))
		}
		return e
	}
	row := w.store.Insert(e, t)
	for i, id := range ids {
		t.Set(id, row, (*iface)(unsafe.Pointer(&components[i])).data)
	}
	return e
}

// Despawn ends an entity. It does nothing to one that is not alive.
func (w *World) Despawn(e Entity) {
	w.checkGoroutine()
	if w.deferring() {
		w.deferred = append(w.deferred, change{verb: despawn, entity: e})
		return
	}
	w.store.Remove(e)
}

// Add gives e a component, or replaces the one it has. It does nothing to an entity that is not alive.
func Add[T any](w *World, e Entity, component T) {
	w.add(e, w.game.id(reflect.TypeFor[T]()), wire.Bytes(&component))
}

// Remove takes a component from e, if it has one.
func Remove[T any](w *World, e Entity) { w.remove(e, w.game.id(reflect.TypeFor[T]())) }

// add zeroes the component if value is nil.
func (w *World) add(e Entity, id ComponentID, value []byte) {
	if w.deferring() {
		w.deferred = append(w.deferred, change{verb: add, entity: e, component: id})
		w.deferredData = append(w.deferredData, value...)
		w.deferredData = append(w.deferredData, make([]byte, w.game.components[id].Plan.Size-len(value))...)
		return
	}
	t, row := w.store.Locate(e)
	if t == nil {
		return
	}
	if !t.Mask.Has(id) {
		t = w.store.Toggle(t, id)
		w.checkNewTables()
		row = w.store.Move(e, t)
	}
	cell := t.Cell(id, row)
	clear(cell[copy(cell, value):])
	w.store.Touch(id, e)
}

func (w *World) remove(e Entity, id ComponentID) {
	if w.deferring() {
		w.deferred = append(w.deferred, change{verb: remove, entity: e, component: id})
	} else if t, _ := w.store.Locate(e); t != nil && t.Mask.Has(id) {
		w.store.Move(e, w.store.Toggle(t, id))
	}
}

// deferring reports whether a change must wait: for a query to finish, or
// behind changes that already wait, so that all apply in the order made.
func (w *World) deferring() bool { return w.openQueries > 0 || len(w.deferred) > 0 }

// settle applies the waiting changes, unless a system or query is still running.
func (w *World) settle() bool {
	if w.inSystem || w.openQueries > 0 {
		return false
	}
	if len(w.deferred) > 0 {
		w.applyDeferred()
	}
	return true
}

func (w *World) applyDeferred() {
	changes, data := w.deferred, w.deferredData
	w.deferred, w.deferredData = changes[:0], data[:0]
	for _, c := range changes {
		switch c.verb {
		case spawn:
			w.store.Insert(c.entity, c.table)
		case despawn:
			w.Despawn(c.entity)
		case add:
			size := w.game.components[c.component].Plan.Size
			w.add(c.entity, c.component, data[:size])
			data = data[size:]
		case remove:
			w.remove(c.entity, c.component)
		}
	}
}

func (w *World) checkNewTables() {
	if w.checkedTables < len(w.store.Tables()) {
		w.checkSizes()
	}
}

// checkSizes panics where an oversized entity is made, and not later in replication.
func (w *World) checkSizes() {
	for _, t := range w.store.Tables()[w.checkedTables:] {
		if err := w.game.checkSize(&t.Mask); err != nil {
			panic(fmt.Errorf("ecs: %w", err))
		}
		w.checkedTables++
	}
}
