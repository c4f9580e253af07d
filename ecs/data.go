package ecs

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/tickwire/tickwire/wire/exact"
)

// dataRules is what a game declared with [Data].
type dataRules[T any] struct {
	declared bool
	create   func() T
}

// data is one world's T.
type data[T any] struct {
	value   T
	encoder *exact.Encoder
}

// Data declares a value of which each world has one, and which is saved with it
// and never sent. Unlike a [Resource] it may hold strings, slices and maps, though no
// pointers, functions, channels or interfaces unless they are tagged `save:"-"`.
// create makes each world's first value; nil means the zero value.
//
// Go ranges over a map in a random order. Sort the keys where order matters, or replays will differ.
func Data[T any](create func() T) Option {
	return func(g *Game) error {
		*Extension[dataRules[T]](g) = dataRules[T]{true, create}
		if runtime.GOOS == "js" { // a browser saves nothing, and need not download the means
			return nil
		}
		t, err := exact.Of(reflect.TypeFor[T]())
		if err != nil {
			return err
		}
		return Saved(dataSection[T](t))(g)
	}
}

// DataOf returns the world's T. It panics if the game declares no such [Data].
func DataOf[T any](w *World) *T {
	w.serverAlone("ecs.Data, which is never sent", reflect.TypeFor[T]())
	return &dataOf[T](w).value
}

func dataOf[T any](w *World) *data[T] {
	return StateOf(w, func(w *World) *data[T] {
		rules, d := Extension[dataRules[T]](w.game), new(data[T])
		if !rules.declared {
			panic(fmt.Sprintf("ecs: %s is not data of game %q; declare it with ecs.Data", reflect.TypeFor[T](), w.game.name))
		}
		if rules.create != nil {
			d.value = rules.create()
		}
		return d
	})
}

func dataSection[T any](t *exact.Type) Section {
	return Section{
		Name: "data " + t.Name,
		Save: func(w *World, buf []byte) []byte {
			d := dataOf[T](w)
			if d.encoder == nil {
				d.encoder = t.NewEncoder()
			}
			return d.encoder.Append(append(buf, t.Description()...), unsafe.Pointer(&d.value))
		},
		Restore: func(w *World, saved []byte) error {
			_, err := t.Read(saved, unsafe.Pointer(DataOf[T](w)))
			return err
		},
		Scrub: func(saved []byte, report func(string)) { t.Scrub(saved[len(t.Description()):], report) },
	}
}
