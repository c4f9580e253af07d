package settings

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Flag is a key's flag as it was given.
type Flag struct{ Name, Value string }

// Sources are where values come from. Each goes over those before it.
type Sources struct {
	// File may be empty. What it says of the keys in NotFromFile is passed over.
	File        string
	NotFromFile []string
	// Environ is as [os.Environ] returns it. An empty variable counts as not set.
	Environ []string
	Flags   []Flag
}

// notOurs matches the variables with the prefix that are no keys: those of Kubernetes
// services, and those that a cluster and tests give their own processes.
var notOurs = regexp.MustCompile(`_SERVICE_(HOST|PORT)|_PORT($|_\d)|^` + Prefix + `(CONFIG$|LIFELINE$|TEST_)`)

// Load fills the keys from the sources, and then calls each section's Validate method, if it has one.
func (s *Set) Load(from Sources) (*Origins, error) {
	origins := &Origins{set: s, places: map[string]string{}}
	if from.File != "" {
		if err := s.loadFile(from.File, origins); err != nil {
			return nil, err
		}
		for _, name := range from.NotFromFile {
			find(s.Keys, name).value.SetZero()
			origins.forget(name)
		}
	}
	for _, entry := range from.Environ {
		name, value, _ := strings.Cut(entry, "=")
		at := slices.IndexFunc(s.Keys, func(k Key) bool { return k.Variable() == name })
		switch {
		case at >= 0 && value != "":
			if err := origins.assign(s.Keys[at], name, value); err != nil {
				return nil, err
			}
		case at < 0 && strings.HasPrefix(name, Prefix) && !notOurs.MatchString(name):
			origins.Unknown = append(origins.Unknown, name)
		}
	}
	for _, key := range s.Keys {
		var values []string
		for _, flag := range from.Flags {
			if flag.Name == key.Flag {
				values = append(values, flag.Value)
			}
		}
		if values == nil {
			continue
		}
		if !isList(key.value.Type()) {
			values = values[len(values)-1:]
		}
		if err := origins.assign(key, "--"+key.Flag, strings.Join(values, ",")); err != nil {
			return nil, err
		}
	}
	for _, section := range s.sections {
		if checked, ok := section.Into.(interface{ Validate() error }); ok {
			if err := checked.Validate(); err != nil {
				return nil, origins.Locate(fmt.Errorf("%s: %w", section.Name, err))
			}
		}
	}
	return origins, nil
}

func (o *Origins) assign(key Key, place, text string) error {
	o.forget(key.Name)
	o.places[key.Name] = place
	if err := parse(key.value, text); err != nil {
		return fmt.Errorf("%s: %w", place, key.refuse(err))
	}
	return nil
}

// refuse says why a value is not one of the key's. The cause may quote it, so a secret's is left out.
func (k Key) refuse(cause error) error {
	if _, secret := k.Tag.Lookup("secret"); secret || errors.Is(cause, errWrongType) {
		return fmt.Errorf("%s must be %s", k.Name, describe(k.value.Type()))
	}
	return fmt.Errorf("%s: %w", k.Name, cause)
}

var errWrongType = errors.New("wrong type")

func isList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.String
}

// parse reads a variable's or a flag's value: text as it is, a list of texts by commas, and the rest as TOML.
func parse(into reflect.Value, text string) error {
	if own, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return own.UnmarshalText([]byte(strings.TrimSpace(text)))
	}
	into.SetZero()
	switch {
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(strings.TrimSpace(text))
		if into.SetBool(on); err != nil {
			return errWrongType
		}
	case isList(into.Type()) && !strings.HasPrefix(text, `["`):
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				into.Set(reflect.Append(into, reflect.ValueOf(item).Convert(into.Type().Elem())))
			}
		}
	default:
		err := toml.NewDecoder(strings.NewReader("value = " + text)).DisallowUnknownFields().Decode(document(Key{Name: "value", value: into}))
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			path := unknown.Errors[0].Key()
			return fmt.Errorf("unknown key %q", path[len(path)-1])
		} else if err != nil {
			return errWrongType
		}
	}
	return nil
}

// describe says what a value of a type looks like.
func describe(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch {
	case t.Name() == "Duration":
		return `a length of time, such as "150ms" or "5s"`
	case t.Name() == "Time":
		return "a time, such as 2030-01-31T18:00:00Z"
	case t.Kind() == reflect.Pointer:
		return describe(t.Elem())
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "text; in the file it needs quotes"
	case zero.CanInt() && t.Bits() == 64:
		return "a whole number"
	case zero.CanInt() || zero.CanUint():
		return "a whole number that fits " + t.Kind().String()
	case zero.CanFloat():
		return "a number"
	case isList(t):
		return `a list of texts, such as ["a", "b"]`
	case t.Kind() == reflect.Slice && isTable(t.Elem()):
		return "a list of tables: [[name]] above each in the file, else [{key = value}]"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list, each item " + describe(t.Elem())
	}
	return "a table"
}
