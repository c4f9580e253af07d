package browser

import (
	"fmt"
	"reflect"
)

// InputField describes one scalar of the game's input.
type InputField struct {
	Name  string
	Kind  string
	Pulse bool
}

// InputFields lists what [Player.SetInput] takes.
func (p *Player) InputFields() (fields []InputField) {
	for leaf, field := range scalars(p.game.Input()) {
		fields = append(fields, InputField{leaf.Path, leaf.Kind.String(), field.Pulse})
	}
	return fields
}

// SetInput sets one scalar of the input by its path, such as "Move.X". A bool is
// true unless zero. A pulse that is set fires once, whatever it is set to before then.
func (p *Player) SetInput(path string, number float64) error {
	for leaf, field := range scalars(p.game.Input()) {
		if leaf.Path != path {
			continue
		}
		if leaf.Kind == reflect.Bool && number != 0 {
			number = 1
		}
		if !holds(leaf.Scalar, number) {
			return fmt.Errorf("input field %s is of type %s, which cannot hold %v", path, leaf.Kind, number)
		}
		if number != 0 || !field.Pulse {
			leaf.SetNumber(p.input, number)
		}
		return nil
	}
	return fmt.Errorf("the input of game %q has no field %q", p.game.Name(), path)
}

// Release lets go of every control but angles and what is tagged keep, as the server does in an outage.
func (p *Player) Release() {
	for leaf, field := range scalars(p.game.Input()) {
		if !field.Keep && !field.IsQuaternion() {
			leaf.SetRaw(p.input, 0)
		}
	}
}

func (p *Player) handInput() {
	if p.input != nil && p.client.Joined() {
		p.client.SetInputAny(p.input)
	}
	for leaf, field := range scalars(p.game.Input()) {
		if field.Pulse {
			leaf.SetRaw(p.input, 0)
		}
	}
}
