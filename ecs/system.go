package ecs

import (
	"errors"
	"path"
	"reflect"
	"runtime"
)

// serving is false in a browser, whose build then leaves out the game's code that only a server runs.
const serving = runtime.GOOS != "js"

func declareNothing(*Game) error { return nil }

// System is one declared step of a tick.
type System struct {
	// Name is the function's name, such as "arena.move".
	Name               string
	OnServer, OnClient bool
	run                func(*World)
	stage              Stage
	when               func(*World) bool
}

// Server declares systems that run on the server alone. All of a game's
// systems run each tick, in the order of their declaration.
func Server(systems ...func(*World)) Option {
	if !serving {
		return declareNothing
	}
	return addSystems(systems, System{OnServer: true})
}

// ServerWhen is [Server] for systems that run only while a condition holds, such
// as a phase of the match. It is asked before each of them.
func ServerWhen(condition func(*World) bool, systems ...func(*World)) Option {
	if !serving {
		return declareNothing
	}
	return addSystems(systems, System{OnServer: true, when: condition})
}

// Shared declares systems that run on the server and, ahead of it, in each client.
//
// In a client, an outermost query visits only the entities that the player owns
// and that have a [Predicted] component, unless it is given [Everyone]. Anything
// else reads the others as of the newest snapshot, and what it does to them is
// undone at the next.
func Shared(systems ...func(*World)) Option {
	return addSystems(systems, System{OnServer: true, OnClient: true})
}

// Client declares systems that run as [Shared] ones do, but not on the server.
// They move the [ClientOwned] components.
func Client(systems ...func(*World)) Option { return addSystems(systems, System{OnClient: true}) }

func addSystems(systems []func(*World), where System) Option {
	return func(g *Game) error {
		for _, run := range systems {
			if run == nil {
				return errors.New("a system is nil")
			}
			system := where
			system.Name, system.run = path.Base(runtime.FuncForPC(reflect.ValueOf(run).Pointer()).Name()), run
			g.systems = append(g.systems, system)
		}
		return nil
	}
}

// OnStart declares a function that fills a new world, before its first tick.
func OnStart(hook func(*World)) Option {
	if !serving {
		return declareNothing
	}
	return func(g *Game) error {
		g.onStart = append(g.onStart, hook)
		return needHook("OnStart", hook != nil)
	}
}

func needHook(option string, given bool) error {
	if advising && !given {
		return errors.New(option + " was given nil; it needs a function")
	}
	return nil
}

// Systems returns the game's systems in order. The caller must not change them.
func (g *Game) Systems() []System { return g.systems }

// Step advances the world by one tick. From the tick after [World.End], it runs no systems.
func (w *World) Step() {
	w.note(EntryStep, 0)
	w.tick++
	w.spawned = 0
	over := w.match.ended
	for i := 0; i < len(w.game.systems) && !over; i++ {
		system := &w.game.systems[i]
		switch w.sharing = system.OnClient; {
		case w.prediction != nil && system.OnClient:
			if advising && system.OnServer {
				w.predicted = system
			}
			w.Run(system.run)
			w.predicted = nil
		case w.prediction == nil && system.OnServer && (!advising || system.isDue(w)):
			w.overrules.watch(w, !system.OnClient)
			if system.when == nil || system.when(w) {
				w.Run(system.run)
			}
			if w.afterSystem != nil {
				w.afterSystem(i)
			}
		}
	}
	w.sharing = false
	w.overrules.watch(w, false)
	w.forgive()
	w.note(EntryDone, 0)
}

// Run calls a function as a system: the structural changes that it makes inside
// queries apply when it returns.
func (w *World) Run(system func(*World)) {
	outer, queries := w.inSystem, w.openQueries
	w.inSystem = true
	system(w)
	w.inSystem, w.openQueries = outer, queries // a panic that the system recovered from may have left some open
	if w.settle() {
		w.store.Advance()
	}
}
