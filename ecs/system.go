package ecs

import (
	"errors"
	"path"
	"reflect"
	"runtime"
)

// System is one declared step of a tick.
type System struct {
	// Name is the function's name, such as "arena.move".
	Name   string
	Shared bool
	run    func(*World)
}

// Server declares systems that run on the server alone. All of a game's
// systems run each tick, in the order of their declaration.
func Server(systems ...func(*World)) Option { return addSystems(systems, false) }

// Shared declares systems that run on the server and in the predicting client.
func Shared(systems ...func(*World)) Option { return addSystems(systems, true) }

func addSystems(systems []func(*World), shared bool) Option {
	return func(g *Game) error {
		for _, run := range systems {
			if run == nil {
				return errors.New("a system is nil")
			}
			name := path.Base(runtime.FuncForPC(reflect.ValueOf(run).Pointer()).Name())
			g.systems = append(g.systems, System{name, shared, run})
		}
		return nil
	}
}

// OnStart declares a function that fills a new world, before its first tick.
func OnStart(hook func(*World)) Option {
	return func(g *Game) error {
		g.onStart = append(g.onStart, hook)
		return nil
	}
}

// Systems returns the game's systems in order. The caller must not change them.
func (g *Game) Systems() []System { return g.systems }

// Step advances the world by one tick.
func (w *World) Step() {
	w.tick++
	for i := range w.game.systems {
		w.Run(w.game.systems[i].run)
	}
}

// Run calls a function as a system: the structural changes that it makes inside
// queries apply when it returns.
func (w *World) Run(system func(*World)) {
	outer := w.inSystem
	w.inSystem = true
	system(w)
	w.inSystem = outer
	if w.settle() {
		w.store.Advance()
	}
}
