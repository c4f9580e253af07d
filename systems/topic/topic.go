// Package topic is a world's side of the bus between sessions. Games use it
// through package systems, and package bus carries the messages.
package topic

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// MaxBytes is the most JSON in one message's value.
	MaxBytes = 4 << 10
	// Heard is the name under which a [Message] is delivered.
	Heard = "topic.heard"
)

// Message is one value on its way between sessions.
type Message struct {
	// Topic is the name of the value's type, and From the session that published it.
	Topic string          `json:"topic"`
	From  string          `json:"from"`
	Value json.RawMessage `json:"value"`
}

// Outlet is where a world's messages go.
type Outlet struct {
	// Send is nil in a replay. What becomes of a message never shows in the world, so that it repeats.
	Send func(Message)
}

// Of returns a world's outlet.
func Of(w *ecs.World) *Outlet { return ecs.StateOf(w, func(*ecs.World) *Outlet { return new(Outlet) }) }

type rules struct{ topics map[string]declared }

type declared struct {
	of   reflect.Type
	hear func(*ecs.World, Message)
}

// Declared reports whether a game has any topic.
func Declared(g *ecs.Game) bool { return ecs.Extension[rules](g).topics != nil }

// Declare gives a game a topic for values of one type.
func Declare[T any](g *ecs.Game, handle func(*ecs.World, string, T)) error {
	r, t := ecs.Extension[rules](g), reflect.TypeFor[T]()
	switch _, taken := r.topics[t.Name()]; {
	case t.Name() == "" || taken:
		return fmt.Errorf("topic %s needs a type with a name of its own", t)
	case handle == nil:
		return fmt.Errorf("topic %s needs a handler", t)
	case r.topics == nil:
		r.topics = map[string]declared{}
		if err := ecs.Outside(Heard, r.hear)(g); err != nil {
			return err
		}
	}
	r.topics[t.Name()] = declared{t, func(w *ecs.World, m Message) {
		var value T
		if json.Unmarshal(m.Value, &value) == nil {
			handle(w, m.From, value)
		}
	}}
	return nil
}

// hear passes over what this build cannot read: during a deploy, two builds share the bus.
func (r *rules) hear(w *ecs.World, m Message) {
	if topic, known := r.topics[m.Topic]; known {
		topic.hear(w, m)
	}
}

// Encode makes the message for a value. It panics unless the game has declared its type.
func Encode[T any](g *ecs.Game, value T) (Message, error) {
	t := reflect.TypeFor[T]()
	if ecs.Extension[rules](g).topics[t.Name()].of != t {
		panic(fmt.Sprintf("systems: game %q has no topic for %s; declare it with systems.Topic", g.Name(), t))
	}
	text, err := json.Marshal(value)
	if err == nil && len(text) > MaxBytes {
		err = fmt.Errorf("the message takes %d bytes, over the limit of %d", len(text), MaxBytes)
	}
	return Message{Topic: t.Name(), Value: text}, err
}
