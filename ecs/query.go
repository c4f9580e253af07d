package ecs

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

// Filter narrows a query by a component that it does not read.
type Filter struct {
	component reflect.Type
	without   bool
}

// With keeps the entities that have a T.
func With[T any]() Filter { return Filter{reflect.TypeFor[T](), false} }

// Without keeps the entities that lack a T.
func Without[T any]() Filter { return Filter{reflect.TypeFor[T](), true} }

// Everyone makes a [Shared] system's outermost query visit, in a client too, the
// entities that the player does not own: to gather obstacles, for example.
func Everyone() Filter { return Filter{} }

// selection is filters, resolved.
type selection struct{ with, without store.Mask }

func (s *selection) add(g *Game, filters []Filter) {
	for _, filter := range filters {
		switch {
		case filter == Everyone():
		case filter.without:
			s.without.Add(g.id(filter.component))
		default:
			s.with.Add(g.id(filter.component))
		}
	}
}

// Each calls visit for every entity that has an A and passes the filters.
// Structural changes made meanwhile apply when the system ends.
func Each[A any](w *World, visit func(Entity, *A), filters ...Filter) {
	a := w.game.id(reflect.TypeFor[A]())
	var q query
	for q.open(w, filters, a); q.next(); {
		as := q.column(a)
		for row, e := range q.table.Entities {
			visit(e, at[A](as, row))
		}
	}
}

// Each2 is [Each] for two components.
func Each2[A, B any](w *World, visit func(Entity, *A, *B), filters ...Filter) {
	a, b := w.game.id(reflect.TypeFor[A]()), w.game.id(reflect.TypeFor[B]())
	var q query
	for q.open(w, filters, a, b); q.next(); {
		as, bs := q.column(a), q.column(b)
		for row, e := range q.table.Entities {
			visit(e, at[A](as, row), at[B](bs, row))
		}
	}
}

// Each3 is [Each] for three components.
func Each3[A, B, C any](w *World, visit func(Entity, *A, *B, *C), filters ...Filter) {
	a, b, c := w.game.id(reflect.TypeFor[A]()), w.game.id(reflect.TypeFor[B]()), w.game.id(reflect.TypeFor[C]())
	var q query
	for q.open(w, filters, a, b, c); q.next(); {
		as, bs, cs := q.column(a), q.column(b), q.column(c)
		for row, e := range q.table.Entities {
			visit(e, at[A](as, row), at[B](bs, row), at[C](cs, row))
		}
	}
}

// Each4 is [Each] for four components. For more, use [Tables] or [Get].
func Each4[A, B, C, D any](w *World, visit func(Entity, *A, *B, *C, *D), filters ...Filter) {
	a, b := w.game.id(reflect.TypeFor[A]()), w.game.id(reflect.TypeFor[B]())
	c, d := w.game.id(reflect.TypeFor[C]()), w.game.id(reflect.TypeFor[D]())
	var q query
	for q.open(w, filters, a, b, c, d); q.next(); {
		as, bs, cs, ds := q.column(a), q.column(b), q.column(c), q.column(d)
		for row, e := range q.table.Entities {
			visit(e, at[A](as, row), at[B](bs, row), at[C](cs, row), at[D](ds, row))
		}
	}
}

// Count returns the number of entities that pass the filters.
func Count(w *World, filters ...Filter) (count int) {
	var chosen selection
	chosen.add(w.game, filters)
	for _, t := range w.store.Candidates(&chosen.with) {
		if t.Mask.Matches(&chosen.with, &chosen.without) {
			count += len(t.Entities)
		}
	}
	return count
}

// Table is the entities that have one exact set of components, stored as columns.
type Table struct {
	world *World
	table *store.Table
}

// Tables yields the tables that pass the filters, for loops over whole columns.
// It is a query, so structural changes wait as they do in [Each].
func Tables(w *World, filters ...Filter) iter.Seq[Table] {
	return func(yield func(Table) bool) {
		var q query
		for q.open(w, filters); q.next(); {
			if !yield(Table{w, q.table}) {
				w.closeQuery()
				return
			}
		}
	}
}

// Entities returns the table's entities by row. The caller must not change them.
func (t Table) Entities() []Entity { return t.table.Entities }

// Column returns one component of all of a table's rows, for reading and
// writing. It panics if the table lacks T.
func Column[T any](t Table) []T {
	id := t.world.game.id(reflect.TypeFor[T]())
	if t.table.Base(id) == nil {
		panic(fmt.Sprintf("ecs: this table has no %[1]s; pass ecs.With[%[1]s]() to ecs.Tables", reflect.TypeFor[T]()))
	}
	t.world.store.TouchColumn(t.table, id)
	return unsafe.Slice((*T)(t.table.Base(id)), len(t.table.Entities))
}

// query walks the matching tables that have rows.
type query struct {
	selection
	world *World
	ahead []*store.Table
	table *store.Table
}

func (q *query) open(w *World, filters []Filter, components ...ComponentID) {
	w.checkGoroutine()
	q.world = w
	q.add(w.game, filters)
	for _, id := range components {
		q.with.Add(id)
		w.checkSent(id)
	}
	for i := 0; advising && w.predicted != nil && i < len(filters); i++ {
		if filters[i] != Everyone() {
			w.checkSent(w.game.id(filters[i].component))
		}
	}
	if w.prediction != nil && w.inSystem && w.openQueries == 0 && !slices.Contains(filters, Everyone()) {
		q.with.Add(ownerID)
	}
	q.ahead = w.store.Candidates(&q.with)
	w.openQueries++
}

// next moves to the next table, or closes the query.
func (q *query) next() bool {
	for i, t := range q.ahead {
		if len(t.Entities) > 0 && t.Mask.Matches(&q.with, &q.without) {
			q.table, q.ahead = t, q.ahead[i+1:]
			return true
		}
	}
	q.world.closeQuery()
	return false
}

func (w *World) closeQuery() {
	w.openQueries--
	w.settle()
}

func (q *query) column(id ComponentID) unsafe.Pointer {
	q.world.store.TouchColumn(q.table, id)
	return q.table.Base(id)
}
