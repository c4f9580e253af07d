// Package settings fills structs from a TOML file, environment variables and flags, and
// remembers where each value came from. A struct's tags describe its keys:
//
//	toml    the key's name; by default the field's, in lower case
//	flag    its flag, if that is not the name with dashes
//	help    its line in --help, in the commands that roles lists, with arg for its value
//	secret  keeps its value out of messages; if "url", only the password in it
package settings

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Prefix starts the name of every environment variable.
const Prefix = "TICKWIRE_"

// Section is a table that a program adds to the file. Into points to a struct.
type Section struct {
	Name string
	Into any
}

// Key is one setting.
type Key struct {
	// Name is as in the file, such as "identity.issuer", and Flag as on the command line, without the leading dashes.
	Name, Flag string
	Tag        reflect.StructTag
	value      reflect.Value
}

// Variable returns the name of the key's environment variable.
func (k Key) Variable() string { return Prefix + strings.ToUpper(strings.ReplaceAll(k.Flag, "-", "_")) }

// IsBool reports whether the key's flag needs no value.
func (k Key) IsBool() bool { return k.value.Kind() == reflect.Bool }

// Set is all the keys of a configuration, bound to the fields that they fill.
type Set struct {
	Keys []Key
	// top holds the file's outermost keys and tables.
	top      []Key
	sections []Section
}

var sectionName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Of returns the keys of a struct and of a program's sections, which [Check] has passed.
func Of(config any, sections ...Section) *Set {
	s := &Set{top: fields(reflect.ValueOf(config).Elem(), Key{}), sections: sections}
	for _, section := range sections {
		s.top = append(s.top, Key{Name: section.Name, Flag: dashed(section.Name), value: reflect.ValueOf(section.Into).Elem()})
	}
	s.add(s.top)
	return s
}

// Check reports a section that cannot be added to a struct's keys, or whose flags are among those taken.
func Check(config any, sections []Section, taken ...string) error {
	for i, section := range sections {
		into := reflect.ValueOf(section.Into)
		switch before := Of(config, sections[:i]...); {
		case !sectionName.MatchString(section.Name):
			return fmt.Errorf("section %q needs a name of lower-case letters, digits and underscores", section.Name)
		case into.Kind() != reflect.Pointer || into.Elem().Kind() != reflect.Struct:
			return fmt.Errorf("section %q needs a pointer to a struct, not %T", section.Name, section.Into)
		case find(before.top, section.Name) != nil:
			return fmt.Errorf("section %q has the name of another key; choose another", section.Name)
		}
	}
	for _, key := range Of(config, sections...).Keys {
		if slices.Contains(taken, key.Flag) {
			return fmt.Errorf("key %s would be a second --%s; rename it", key.Name, key.Flag)
		}
		if key.value.Type() == reflect.TypeFor[time.Duration]() {
			return fmt.Errorf(`key %s is a time.Duration, which TOML cannot write as "5s"; make it a control.Duration`, key.Name)
		}
		taken = append(taken, key.Flag)
	}
	return nil
}

func (s *Set) add(keys []Key) {
	for _, key := range keys {
		if isTable(key.value.Type()) {
			s.add(fields(key.value, key))
		} else {
			s.Keys = append(s.Keys, key)
		}
	}
}

func isTable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// fields returns a table's keys and the tables within it.
func fields(table reflect.Value, within Key) (keys []Key) {
	for field, value := range table.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case field.Anonymous && name == "" && isTable(field.Type):
			keys = append(keys, fields(value, within)...)
		case field.IsExported() && name != "-":
			key := Key{Name: strings.ToLower(cmp.Or(name, field.Name)), Tag: field.Tag, value: value}
			if key.Flag = cmp.Or(field.Tag.Get("flag"), dashed(key.Name)); within.Name != "" {
				key.Name, key.Flag = within.Name+"."+key.Name, within.Flag+"-"+key.Flag
			}
			keys = append(keys, key)
		}
	}
	return keys
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

func find(keys []Key, name string) *Key {
	if at := slices.IndexFunc(keys, func(k Key) bool { return k.Name == name }); at >= 0 {
		return &keys[at]
	}
	return nil
}

// document returns one struct of pointers to the given keys, for the TOML library to fill or write.
func document(keys ...Key) any {
	var layout []reflect.StructField
	for i, key := range keys {
		layout = append(layout, reflect.StructField{Name: fmt.Sprint("Key", i), Type: key.value.Addr().Type(), Tag: reflect.StructTag(fmt.Sprintf("toml:%q", key.Name))})
	}
	whole := reflect.New(reflect.StructOf(layout))
	for i, key := range keys {
		whole.Elem().Field(i).Set(key.value.Addr())
	}
	return whole.Interface()
}

// Marshal returns a file that gives every key its present value.
func (s *Set) Marshal() ([]byte, error) { return toml.Marshal(document(s.top...)) }

// Without returns an environment less the variables of keys.
func (s *Set) Without(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return slices.ContainsFunc(s.Keys, func(k Key) bool { return strings.HasPrefix(entry, k.Variable()+"=") })
	})
}
