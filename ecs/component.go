package ecs

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

// Entity names one entity, on the server and on every client. The zero Entity names nothing.
type Entity = wire.Entity

// ComponentID numbers a game's components in the order of their declaration.
type ComponentID = store.ID

// Policy says who gets a component, and how. By default everyone who sees the entity does.
type Policy uint8

const (
	// OwnerOnly sends a component only to the seat that owns the entity.
	OwnerOnly Policy = 1 << iota
	// TeamOnly sends a component only to the entity's owner and its team.
	TeamOnly
	// ServerOnly never sends a component.
	ServerOnly
	// Predicted has the owner's client run the [Shared] systems on a component
	// ahead of the server. The owner gets it exactly, and others at its declared steps.
	Predicted
	// Rewound lets the server look at a component as a player saw it, to judge a shot.
	Rewound
	// ClientOwned has the client that controls an entity tell the server a
	// component's value, which its [Client] systems set. See systems.Casual.
	ClientOwned
)

const (
	// maxEntityBits is the most that one entity may take in a packet, since no record is split.
	maxEntityBits = 8 * 1000
	// maxInputBits lets a packet repeat its inputs at the slowest input rate.
	maxInputBits = 8 * 128
)

// ComponentInfo describes a declared component.
type ComponentInfo struct {
	ID     ComponentID
	Type   reflect.Type
	Plan   *wire.Plan
	Policy Policy
}

// Ahead reports whether the owner's client simulates the component.
func (c *ComponentInfo) Ahead() bool { return c.Policy&(Predicted|ClientOwned) != 0 }

// Component declares T as a component. T is pointer-free data, and its `net`
// tags say how its fields travel; see package wire. A game has at most 254.
func Component[T any](policies ...Policy) Option {
	return func(g *Game) error { return g.addComponent(reflect.TypeFor[T](), policies...) }
}

func (g *Game) addComponent(t reflect.Type, policies ...Policy) error {
	info := ComponentInfo{ID: ComponentID(len(g.components)), Type: t}
	for _, policy := range policies {
		info.Policy |= policy
	}
	_, declared := g.ids.find(info.Type)
	switch {
	case declared:
		return fmt.Errorf("component %s is declared twice", info.Type)
	case len(g.components) == store.MaxComponents:
		return fmt.Errorf("component %s: a game has at most %d", info.Type, store.MaxComponents-builtInComponents)
	case bits.OnesCount8(uint8(info.Policy&(OwnerOnly|TeamOnly|ServerOnly))) > 1:
		return fmt.Errorf("component %s takes only one of OwnerOnly, TeamOnly and ServerOnly", info.Type)
	case info.Policy&ServerOnly != 0 && info.Policy != ServerOnly:
		return fmt.Errorf("component %s is ServerOnly, so no client can predict or see it", info.Type)
	}
	if info.Policy&Rewound != 0 && info.Policy&OwnerOnly != 0 {
		return fmt.Errorf("component %s is OwnerOnly, so no shooter sees it and it cannot be Rewound", info.Type)
	}
	var err error
	if info.Plan, err = wire.NewPlan(info.Type); err != nil {
		return err
	}
	for _, other := range g.components {
		if other.Plan.Name == info.Plan.Name {
			return fmt.Errorf("components %s and %s need different names, since saves go by name", other.Type, info.Type)
		}
	}
	g.ids.add(info.Type, info.ID)
	g.components = append(g.components, info)
	return g.addLayers(info)
}

// Input declares T as what a player sends each tick. It arrives as a component
// on the entity that the player's seat controls, and no other client sees it.
func Input[T any]() Option {
	return func(g *Game) error {
		if g.input != nil {
			return errors.New("a game has one Input; make it a struct of all the controls")
		}
		if advising && g.declares(reflect.TypeFor[T]()) {
			return fmt.Errorf("%s is declared twice: ecs.Input declares it as a component too", reflect.TypeFor[T]())
		}
		if err := g.addComponent(reflect.TypeFor[T](), ServerOnly); err != nil {
			return err
		}
		info := g.components[len(g.components)-1]
		if size := codec.MaxBits(info.Plan.Lanes); size > maxInputBits {
			return fmt.Errorf("input %s can take %d bytes, and the limit is %d; give its fields ranges", info.Type, size/8, maxInputBits/8)
		}
		g.input = &info
		g.Agree("input", info.Plan)
		return nil
	}
}

func (g *Game) declares(t reflect.Type) bool {
	_, declared := g.ids.find(t)
	return declared
}

// Components returns the game's components by ID. The caller must not change them.
func (g *Game) Components() []ComponentInfo { return g.components }

// Input returns the game's input component, or nil if it has none.
func (g *Game) Input() *ComponentInfo { return g.input }

// Lookup returns the component of a type, or an error that says how to declare it.
func (g *Game) Lookup(t reflect.Type) (*ComponentInfo, error) {
	id, ok := g.ids.find(t)
	if !ok {
		return nil, undeclaredError{g, t}
	}
	return &g.components[id], nil
}

// id is Lookup for hot paths, and just small enough to inline. It panics on an undeclared type.
func (g *Game) id(t reflect.Type) ComponentID {
	key := typeKey(t)
	for at := home(key); ; at++ {
		switch entry := &g.ids[at]; entry.key {
		case key:
			return entry.id
		case 0:
			panic(undeclaredError{g, t})
		}
	}
}

type undeclaredError struct {
	game *Game
	of   reflect.Type
}

func (e undeclaredError) Error() string {
	if advising && e.of.Kind() == reflect.Pointer {
		return fmt.Sprintf("%v is not a component of game %q; name it and pass it by value, as %v", e.of, e.game.name, e.of.Elem())
	}
	return fmt.Sprintf("%v is not a component of game %q; declare it with ecs.Component, or with ecs.Input if players send it", e.of, e.game.name)
}
