package ecs

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/wire"
)

type resource struct {
	of      reflect.Type
	plan    *wire.Plan
	initial []byte
}

// Resource declares a value of which each world has one, such as the state of
// a round. It is pointer-free data, saved with the world and never sent. For
// strings, slices and maps, see [Data].
func Resource[T any](initial T) Option {
	return func(g *Game) error {
		plan, err := wire.NewPlan(reflect.TypeFor[T]())
		if err != nil {
			return err
		}
		if slices.ContainsFunc(g.resources, func(r resource) bool { return r.plan.Name == plan.Name }) {
			return fmt.Errorf("resource %s is declared twice", plan.Name)
		}
		// Rounding the size up makes every copy as aligned as any T needs.
		memory := make([]byte, plan.Size&^7+8)
		copy(memory, wire.Bytes(&initial))
		g.resources = append(g.resources, resource{reflect.TypeFor[T](), plan, memory})
		return nil
	}
}

// ResourceOf returns the world's T. It panics if the game declares no such [Resource].
func ResourceOf[T any](w *World) *T {
	w.serverAlone("an ecs.Resource, which is never sent", reflect.TypeFor[T]())
	for i := range w.game.resources {
		if w.game.resources[i].of == reflect.TypeFor[T]() {
			return (*T)(unsafe.Pointer(&w.resources[i][0]))
		}
	}
	panic(fmt.Sprintf("ecs: %s is not a resource of game %q; declare it with ecs.Resource", reflect.TypeFor[T](), w.game.name))
}
