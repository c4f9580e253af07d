package ecs

import (
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"reflect"
	"slices"
)

// Game is the immutable definition of a game. The server, its clients, bots
// and tests all share one.
type Game struct {
	name                   string
	options                []Option
	rates                  Rates
	components             []ComponentInfo
	ids                    typeIndex
	layers                 []Layer
	input                  *ComponentInfo
	events, clientEvents   []EventInfo
	readSettings           func(text string) (any, error)
	cluster                cluster
	resources              []resource
	assets                 map[reflect.Type]any
	sharedAssets           []any
	systems                []System
	onStart                []func(*World)
	onJoin                 []func(*World, *Seat)
	onLeave                []func(*World, *Seat)
	onDisconnect, onResume []func(*World, *Seat)
	outside                map[string]func(*World, []byte) error
	sections               []Section
	extensions             map[reflect.Type]any
	finishers              []Option
	schema                 hash.Hash64
	schemaHash             uint64
	mistakes               mistakes
}

// Option is one declaration in [Define]. Other packages build their own from
// [Extension], [Game.Finally] and [Game.Agree].
type Option func(*Game) error

// Define builds a game from its declarations. It panics on a bad one, such as
// a bad tag, and names the field: a game is a constant of its program.
func Define(name string, options ...Option) *Game {
	g := &Game{
		name:       name,
		options:    options,
		rates:      Rates{Simulate: 60, Replicate: 20, Input: 30},
		assets:     map[reflect.Type]any{},
		extensions: map[reflect.Type]any{},
		outside:    map[string]func(*World, []byte) error{},
		schema:     fnv.New64a(),
	}
	err := Options(Component[Owner](ServerOnly), Component[Team](ServerOnly), Options(options...))(g)
	for i := 0; err == nil && i < len(g.finishers); i++ { // a finisher may add another
		err = g.finishers[i](g)
	}
	if err == nil {
		err = Event[Ended](Reliable)(g)
	}
	if name == "" {
		err = errors.New("a game needs a name")
	}
	if err != nil {
		panic(fmt.Errorf("ecs: define %q: %w", name, err))
	}
	if advising { // a browser runs no pass
		g.orderSystems()
	}
	g.Agree(name, g.rates)
	g.schemaHash = g.schema.Sum64()
	return g
}

// With returns a new game that has g's declarations and then these. It panics as [Define] does.
func (g *Game) With(options ...Option) *Game {
	return Define(g.name, slices.Concat(g.options, options)...)
}

// Options bundles declarations into one, as a reusable part of a game.
func Options(options ...Option) Option {
	return func(g *Game) error {
		for _, option := range options {
			if option == nil {
				return errors.New("an option is nil")
			}
			if err := option(g); err != nil {
				return err
			}
		}
		return nil
	}
}

// Name returns the name given to [Define].
func (g *Game) Name() string { return g.name }

// Schema is a hash of all that a client and a server must agree on.
func (g *Game) Schema() uint64 { return g.schemaHash }

// Agree adds facts to the [Game.Schema]. It is for use within an [Option].
func (g *Game) Agree(facts ...any) { _, _ = fmt.Fprintln(g.schema, facts...) }

// Finally runs an option after all others, so that it can refer to components
// declared later. It is for use within an [Option].
func (g *Game) Finally(option Option) { g.finishers = append(g.finishers, option) }

// Extension returns the game's one value of type T, in which another package's
// options keep what they declare. Once [Define] has returned it is read-only,
// and zero if no option asked for it.
func Extension[T any](g *Game) *T {
	if value, ok := g.extensions[reflect.TypeFor[T]()]; ok {
		return value.(*T)
	}
	value := new(T)
	if g.schemaHash == 0 {
		g.extensions[reflect.TypeFor[T]()] = value
	}
	return value
}
