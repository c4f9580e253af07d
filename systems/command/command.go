// Package command keeps the typed commands that a game takes from the admin API.
// Games declare them with systems.Command.
package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/ecs"
)

// prefix keeps commands apart from the engine's own outside messages, which no operator may send.
const prefix = "command "

// The errors of [Send].
var (
	ErrUnknown = errors.New("unknown command")
	ErrInvalid = errors.New("invalid command")
	ErrRefused = errors.New("the game refused the command")
)

type declared map[string]reflect.Type

// verdict is what a world's last command returned.
type verdict struct{ err error }

func verdictOf(w *ecs.World) *verdict {
	return ecs.StateOf(w, func(*ecs.World) *verdict { return new(verdict) })
}

// Declare adds a command to a game.
func Declare[T any](g *ecs.Game, name string, handle func(*ecs.World, T) error) error {
	switch {
	case name == "" || strings.ContainsAny(name, " ./?#%"):
		return fmt.Errorf("command %q needs a name that can stand in a URL, such as \"end-round\"", name)
	case handle == nil || reflect.TypeFor[T]().Kind() != reflect.Struct:
		return fmt.Errorf("command %q needs a handler that takes a struct", name)
	}
	all := ecs.Extension[declared](g)
	if *all == nil {
		*all = declared{}
	}
	(*all)[name] = reflect.TypeFor[T]()
	return ecs.Outside(prefix+name, func(w *ecs.World, value T) { verdictOf(w).err = handle(w, value) })(g)
}

// Blanks returns each of a game's commands with its fields at zero.
func Blanks(g *ecs.Game) map[string]any {
	blanks := map[string]any{}
	for name, kind := range *ecs.Extension[declared](g) {
		blanks[name] = reflect.New(kind).Interface()
	}
	return blanks
}

// Send checks a command's JSON, and hands it to deliver, which is the world's Deliver or its session's.
func Send(w *ecs.World, name string, text []byte, deliver func(name string, message []byte) error) error {
	all := *ecs.Extension[declared](w.Game())
	if all[name] == nil {
		return fmt.Errorf("%w %q; game %q has %q", ErrUnknown, name, w.Game().Name(), slices.Sorted(maps.Keys(all)))
	}
	if err := check(text, all[name]); err != nil {
		return fmt.Errorf("%w %q: %w", ErrInvalid, name, err)
	}
	if err := deliver(prefix+name, text); err != nil {
		return err
	}
	if err := verdictOf(w).err; err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return nil
}

// check refuses unknown fields, since a misspelt one would pass for zero.
func check(text []byte, kind reflect.Type) error {
	if !json.Valid(text) || bytes.TrimSpace(text)[0] != '{' {
		return errors.New("it must be one JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(reflect.New(kind).Interface())
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %s is a %s, and cannot be a JSON %s", wrong.Field, wrong.Type, wrong.Value)
	}
	return err
}
