package moderation

import (
	"encoding/json"
	"errors"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
)

// ActionFilter is given a pointer to a client's event. It may change the event, or return false to drop it.
type ActionFilter func(w *ecs.World, from *ecs.Seat, event any) bool

type actionRules struct {
	filters         []ActionFilter
	logged, wrapped bool
}

// FilterActions has every [ecs.ClientEvent] of a game pass a filter, before its own guard's Valid.
func FilterActions(filter ActionFilter) ecs.Option {
	return func(g *ecs.Game) error {
		if filter == nil {
			return errors.New("moderation.FilterActions needs a filter")
		}
		rules := actionsOf(g)
		rules.filters = append(rules.filters, filter)
		return nil
	}
}

// LogActions puts every [ecs.ClientEvent] of a game in the audit log, as it arrived. Each is encoded on the tick, which allocates.
func LogActions() ecs.Option {
	return func(g *ecs.Game) error {
		actionsOf(g).logged = true
		return nil
	}
}

func actionsOf(g *ecs.Game) *actionRules {
	rules := ecs.Extension[actionRules](g)
	if served && !rules.wrapped {
		rules.wrapped = true
		// Twice deferred, to come after the events that other finishers declare.
		g.Finally(func(g *ecs.Game) error {
			g.Finally(rules.wrapAll)
			return nil
		})
	}
	return rules
}

func (r *actionRules) wrapAll(g *ecs.Game) error {
	for i := range g.ClientEvents() {
		info := &g.ClientEvents()[i]
		kind, handle := info.Message.Type, info.Handle
		info.Handle = func(w *ecs.World, from *ecs.Seat, value unsafe.Pointer) bool {
			event := reflect.NewAt(kind, value).Interface()
			if !r.logged {
				return r.allow(w, from, event) && handle(w, from, value)
			}
			text, _ := json.Marshal(event) // what a client may send is finite
			ok, outcome := r.allow(w, from, event) && handle(w, from, value), passed
			if !ok {
				outcome = blocked
			}
			report(w, Record{Kind: KindAction, Player: from.Player(), Name: kind.Name(), Text: string(text), Outcome: outcome})
			return ok
		}
	}
	return nil
}

func (r *actionRules) allow(w *ecs.World, from *ecs.Seat, event any) bool {
	for _, filter := range r.filters {
		if !filter(w, from, event) {
			return false
		}
	}
	return true
}
