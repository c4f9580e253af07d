package ecs

import (
	"reflect"
	"runtime/debug"
	"slices"
)

// advising is false in a browser, which need not download the means.
const advising = serving

// Log returns a logger whose lines carry the session and the tick. It is silent
// in a client's prediction and in a replay, where the same code runs again.
func (w *World) Log() *Logger {
	if w.log == nil {
		return silent
	}
	return w.log
}

// Host gives a world its session's logger. asleep, if not nil, reports whether the
// goroutine that ticks the world is waiting, and so cannot be the one that asks.
func (r Raw) Host(log *Logger, asleep func() bool) {
	w := r.world
	w.log, w.asleep = log, asleep
	ahead := slices.ContainsFunc(w.game.components, func(c ComponentInfo) bool { return c.Ahead() })
	if at := slices.IndexFunc(w.game.systems, func(s System) bool { return s.OnClient }); at >= 0 && !ahead {
		w.warn(mistake{"no component is ecs.Predicted or ecs.ClientOwned, so clients never run this system; mark what it moves, or declare it with ecs.Server", w.game.systems[at].Name, nil})
	}
}

// mistake is something that game code does which is allowed, and seldom meant.
type mistake struct {
	advice, system string
	of             reflect.Type
}

// warn logs a mistake once for a game, however many of its worlds make it.
func (w *World) warn(m mistake) {
	log := w.log
	if w.prediction != nil {
		log = clientLog()
	}
	if !advising || log == nil || !w.game.mistakes.isNew(m) {
		return
	}
	var facts []any
	if m.system != "" {
		facts = append(facts, "system", m.system)
	}
	if m.of != nil {
		facts = append(facts, "type", m.of.String())
	}
	if m.advice == strayAdvice {
		facts = append(facts, "stack", string(debug.Stack()))
	}
	log.Warn(m.advice, facts...)
}

// Warn logs advice on something that a game seldom means to do, once for that game.
func (r Raw) Warn(advice string) { r.world.warn(mistake{advice: advice}) }

// ServerAlone notes that game code has reached for something that a predicting client lacks. of may be nil.
func (r Raw) ServerAlone(what string, of reflect.Type) { r.world.serverAlone(what, of) }

func (w *World) serverAlone(what string, of reflect.Type) {
	if advising && w.predicted != nil {
		w.warnOfLack(what, of)
	}
}

func (w *World) warnOfLack(what string, of reflect.Type) {
	if w.game.mistakes.isNew(mistake{what, w.predicted.Name, of}) { // spares building the advice each tick
		w.warn(mistake{"a Shared system uses " + what + ", so the client will disagree with the server; " +
			"move that to an ecs.Server system, or under `if !w.Predicting()`", w.predicted.Name, of})
	}
}

// checkSent notes a predicted system's use of a component that clients are never sent.
func (w *World) checkSent(id ComponentID) {
	if w.watchesUnsent() {
		w.warnIfUnsent(id)
	}
}

func (w *World) watchesUnsent() bool { return advising && w.predicted != nil }

func (w *World) warnIfUnsent(id ComponentID) {
	c := &w.game.components[id]
	if c.Policy == ServerOnly && id >= builtInComponents && (w.game.input == nil || w.game.input.ID != id) {
		w.warnOfLack("a ServerOnly component, which clients lack", c.Type)
	}
}

const strayAdvice = "a world is being used from another goroutine, which corrupts it; " +
	"only systems and hooks may touch it, so hand them the value with systems.Work or systems.Command"

// checkGoroutine notices most uses of a served world from outside its ticks.
func (w *World) checkGoroutine() {
	if advising && !w.inSystem && w.asleep != nil {
		w.warnIfAsleep()
	}
}

func (w *World) warnIfAsleep() {
	if w.asleep() {
		w.warn(mistake{advice: strayAdvice})
	}
}
