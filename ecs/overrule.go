package ecs

import (
	"bytes"
	"slices"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

// overrules notices when a [Server] system changes what a client predicts of the
// entity that it controls. No client could have foreseen that, so it is no misprediction.
type overrules struct {
	notify   func(Entity)
	watching bool
	tables   []watchedTable
	entities []Entity
	values   []byte
}

type watchedTable struct {
	*store.Table
	rows int
}

// OnOverrule sets a function to be told of each controlled entity whose
// [Predicted] components, or whose set of components, a [Server] system changes.
func (r Raw) OnOverrule(notify func(Entity)) {
	if r.world.game.input != nil {
		r.world.overrules.notify = notify
	}
}

// watch marks the start or the end of a run of server systems.
func (o *overrules) watch(w *World, on bool) {
	if o.notify == nil || on == o.watching {
		return
	}
	if o.watching = on; on {
		o.remember(w)
	} else {
		o.compare(w)
	}
}

func (o *overrules) remember(w *World) {
	o.tables, o.entities, o.values = o.tables[:0], o.entities[:0], o.values[:0]
	for _, t := range w.store.Tables() {
		if len(t.Entities) == 0 || !t.Mask.Has(w.game.input.ID) || !t.Mask.Has(ownerID) {
			continue
		}
		o.tables, o.entities = append(o.tables, watchedTable{t, len(t.Entities)}), append(o.entities, t.Entities...)
		for _, id := range t.Components {
			if w.game.components[id].Policy&Predicted != 0 {
				o.values = append(o.values, t.Rows(id, 0, len(t.Entities))...)
			}
		}
	}
}

func (o *overrules) compare(w *World) {
	entities, values := o.entities, o.values
	for _, t := range o.tables {
		sameRows := slices.Equal(entities[:t.rows], t.Entities)
		for i := 0; !sameRows && i < t.rows; i++ {
			if now, _ := w.store.Locate(entities[i]); now != t.Table {
				o.notify(entities[i])
			}
		}
		for _, id := range t.Components {
			c := &w.game.components[id]
			if c.Policy&Predicted == 0 {
				continue
			}
			size := c.Plan.Size
			if column := values[:t.rows*size]; !sameRows || !bytes.Equal(column, t.Rows(id, 0, t.rows)) {
				for row, e := range entities[:t.rows] {
					if !bytes.Equal(column[row*size:][:size], w.Raw().Peek(e, id)) {
						o.notify(e)
					}
				}
			}
			values = values[t.rows*size:]
		}
		entities = entities[t.rows:]
	}
}
