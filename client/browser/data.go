package browser

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/tickwire/tickwire/wire"
)

// This file stands in for encoding/json, which would add a tenth to the download,
// refuse an infinity, and turn a slice of small numbers into base64.

// maxDepth ends the walk of a value that contains itself.
const maxDepth = 64

var errTooDeep = errors.New("the value contains itself, or is over 64 levels deep")

// Encode returns a value as JSON: a struct as its exported fields by their Go
// names, a nil slice as an empty array, and what JSON cannot hold as null.
func Encode(value any) ([]byte, error) {
	var e encoder
	e.value(reflect.ValueOf(value), 0)
	return e.text, e.err
}

type encoder struct {
	text []byte
	err  error

	// The field names of the last struct, since a list repeats it and reflection is slow to give them.
	named reflect.Type
	names []string
}

func (e *encoder) namesOf(t reflect.Type) []string {
	if t != e.named {
		e.named, e.names = t, make([]string, t.NumField())
		for i := range e.names {
			e.names[i] = t.Field(i).Name
		}
	}
	return e.names
}

func (e *encoder) value(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth > maxDepth || e.err != nil:
		e.err = errTooDeep
	case kind == reflect.Pointer || kind == reflect.Interface:
		e.value(v.Elem(), depth+1)
	case kind == reflect.Bool:
		e.text = strconv.AppendBool(e.text, v.Bool())
	case v.CanInt():
		e.text = strconv.AppendInt(e.text, v.Int(), 10)
	case v.CanUint():
		e.text = strconv.AppendUint(e.text, v.Uint(), 10)
	case v.CanFloat() && finite(v.Float()):
		e.text = strconv.AppendFloat(e.text, v.Float(), 'g', -1, v.Type().Bits())
	case kind == reflect.String:
		e.quote(v.String())
	case kind == reflect.Slice || kind == reflect.Array:
		e.text = append(e.text, '[')
		for i := range v.Len() {
			e.separate()
			e.value(v.Index(i), depth+1)
		}
		e.text = append(e.text, ']')
	case kind == reflect.Struct || kind == reflect.Map:
		e.object(v, depth)
	default:
		e.text = append(e.text, "null"...)
	}
}

func (e *encoder) object(v reflect.Value, depth int) {
	member := func(name string, value reflect.Value) {
		e.separate()
		e.quote(name)
		e.text = append(e.text, ':')
		e.value(value, depth+1)
	}
	e.text = append(e.text, '{')
	if v.Kind() == reflect.Map {
		for entry := v.MapRange(); entry.Next(); {
			member(fmt.Sprint(entry.Key()), entry.Value())
		}
	} else {
		for i, name := range e.namesOf(v.Type()) {
			if field := v.Field(i); field.CanInterface() {
				member(name, field)
			}
		}
	}
	e.text = append(e.text, '}')
}

func (e *encoder) separate() {
	if last := e.text[len(e.text)-1]; last != '[' && last != '{' {
		e.text = append(e.text, ',')
	}
}

func (e *encoder) quote(text string) {
	e.text = append(e.text, '"')
	for _, b := range []byte(text) {
		if b < ' ' || b == '"' || b == '\\' {
			e.text = fmt.Appendf(e.text, `\u%04x`, b)
		} else {
			e.text = append(e.text, b)
		}
	}
	e.text = append(e.text, '"')
}

// assign stores plain data, in the types that JSON has, in a zero value. An error names the path at fault.
func assign(to reflect.Value, data any, path string) error {
	kind := to.Kind()
	switch data := data.(type) {
	case bool:
		if kind == reflect.Bool {
			to.SetBool(data)
			return nil
		}
	case string:
		if kind == reflect.String {
			to.SetString(data)
			return nil
		}
	case float64:
		scalar := wire.Scalar{Kind: kind, Size: int(to.Type().Size())}
		if (to.CanInt() || to.CanUint() || to.CanFloat()) && holds(scalar, data) {
			scalar.SetNumber(unsafe.Slice((*byte)(to.Addr().UnsafePointer()), scalar.Size), data)
			return nil
		}
	case []any:
		if kind == reflect.Slice {
			to.Set(reflect.MakeSlice(to.Type(), len(data), len(data)))
		}
		if (kind == reflect.Slice || kind == reflect.Array) && len(data) <= to.Len() {
			return assignElements(to, data, path)
		}
	case map[string]any:
		if kind == reflect.Struct {
			return assignFields(to, data, path)
		}
	}
	return fmt.Errorf("%s is of type %s, which cannot hold %.40v", path, to.Type(), data)
}

func assignElements(to reflect.Value, data []any, path string) error {
	for i, element := range data {
		if err := assign(to.Index(i), element, path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	return nil
}

func assignFields(to reflect.Value, data map[string]any, path string) error {
	for name, member := range data {
		field := to.FieldByName(name)
		if !field.CanSet() {
			return fmt.Errorf("%s has no field %q", path, name)
		}
		if err := assign(field, member, path+"."+name); err != nil {
			return err
		}
	}
	return nil
}

func finite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

// holds reports whether a scalar can take a number: a float nearly, and an integer exactly.
func holds(s wire.Scalar, number float64) bool {
	var trial [8]byte
	s.Offset = 0
	s.SetNumber(trial[:], number)
	stored := s.Number(trial[:])
	return finite(stored) && (s.IsFloat() || stored == number)
}
