package progress

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
)

// object is a JSON object, by field.
type object map[string]json.RawMessage

// Shape is the type of a game's progress. It is safe for concurrent use.
type Shape struct {
	Type    reflect.Type
	initial []byte
	// defaults are the initial values of the fields that are always written, so that a missing one must be new.
	defaults object
}

// NewShape describes a struct, given a new player's value.
func NewShape(initial any) (*Shape, error) {
	s := &Shape{Type: reflect.TypeOf(initial)}
	if s.Type == nil || s.Type.Kind() != reflect.Struct {
		return nil, fmt.Errorf("progress must be a struct, not %v", s.Type)
	}
	for field := range s.Type.Fields() {
		if !field.IsExported() && !field.Anonymous {
			return nil, fmt.Errorf("progress %s: field %s is not exported, so it could not be saved", s.Type, field.Name)
		}
	}
	value := reflect.New(s.Type)
	always, err := objectOf(value.Interface())
	if value.Elem().Set(reflect.ValueOf(initial)); err == nil {
		s.defaults, err = objectOf(value.Interface())
	}
	if err != nil {
		return nil, fmt.Errorf("progress %s: %w", s.Type, err)
	}
	s.initial = s.defaults.text()
	maps.DeleteFunc(s.defaults, func(name string, _ json.RawMessage) bool { return always[name] == nil })
	return s, s.Check(nil)
}

// Check reports stored progress that this build cannot read.
func (s *Shape) Check(data []byte) error {
	_, _, err := s.decode(data)
	return err
}

// decode returns a pointer to the value; empty data is a new player's. foreign
// holds the fields that this build lacks, which are kept for builds that have them.
func (s *Shape) decode(data []byte) (value any, foreign []byte, err error) {
	if len(data) == 0 {
		data = s.initial
	}
	if len(data) > MaxBytes {
		return nil, nil, fmt.Errorf("progress %s takes %d bytes, over the limit of %d", s.Type, len(data), MaxBytes)
	}
	var stored, known object
	value, err = reflect.New(s.Type).Interface(), json.Unmarshal(data, &stored)
	if err == nil {
		// Decoding over all the defaults would refill a map that the player had emptied.
		err = json.Unmarshal(s.defaults.without(stored).text(), value)
	}
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err == nil {
		known, err = objectOf(value)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("progress %s: %w", s.Type, err)
	}
	text := stored.without(known).text()
	return value, text[1 : len(text)-1], nil
}

func objectOf(value any) (fields object, err error) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	return fields, err
}

func (o object) without(other object) object {
	rest := object{}
	for name, value := range o {
		if other[name] == nil {
			rest[name] = value
		}
	}
	return rest
}

func (o object) text() []byte {
	text, _ := json.Marshal(o) // its values came from the decoder
	return text
}
