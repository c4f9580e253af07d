package settings

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Origins knows the line, variable or flag that gave each key its value.
type Origins struct {
	// Unknown lists the variables that have the [Prefix] and are no key's.
	Unknown []string
	set     *Set
	places  map[string]string
}

func (o *Origins) forget(name string) {
	maps.DeleteFunc(o.places, func(key, _ string) bool { return key == name || strings.HasPrefix(key, name+".") })
}

var (
	// subject matches a message that begins with a key, and perhaps with the name of one of its tables.
	subject = regexp.MustCompile(`^([a-z][a-z0-9_.]*)(?: ("(?:[^"\\]|\\.)*"))?[ :,]`)
	word    = regexp.MustCompile(`[a-z][a-z0-9_.]*[a-z0-9]`)
	// credential matches the password in a URL or a connection string.
	credential = regexp.MustCompile(`://[^:/@]*:(.+)@|(?i:password|secret[a-z_]*|token)=([^&\s]+)`)
)

// Locate puts before an error that begins with a key the place where that key was set, and takes secrets out of it.
func (o *Origins) Locate(err error) error {
	if err == nil {
		return nil
	}
	message := o.redact(err.Error())
	if place := o.placeOf(message); place != "" {
		message = place + ": " + message
	}
	return located{message, err}
}

type located struct {
	message string
	cause   error
}

func (e located) Error() string { return e.message }
func (e located) Unwrap() error { return e.cause }

// placeOf returns the place of the first key in a message that was set. Within a table, it falls back on the table's.
func (o *Origins) placeOf(message string) string {
	if key := slices.IndexFunc(o.set.Keys, func(k Key) bool { return strings.HasPrefix(message, "--"+k.Flag+" ") }); key >= 0 {
		if place := o.places[o.set.Keys[key].Name]; !strings.HasPrefix(place, "--") {
			return place
		}
	}
	match := subject.FindStringSubmatch(message)
	if match == nil || o.set.lookUp(match[1]) == nil {
		return ""
	}
	scope := ""
	if key := o.set.lookUp(match[1]); isTable(key.value.Type()) {
		scope = key.Name + "."
	} else if at := indexOf(key.value, match[2]); at >= 0 {
		scope = fmt.Sprint(key.Name, ".", at, ".")
	}
	for _, name := range word.FindAllString(message, -1) {
		for _, candidate := range []string{name, name + "s"} {
			if place := o.places[scope+candidate]; place != "" {
				return place
			}
		}
		if place := o.places[name]; place != "" && scope != "" && strings.HasPrefix(name, scope) {
			return place
		}
	}
	for _, key := range o.set.Keys { // a table's message may give only the value, such as a file's name
		if place := o.places[key.Name]; place != "" && scope != "" && strings.HasPrefix(key.Name, scope) && strings.Contains(message, " "+key.value.String()) {
			return place
		}
	}
	for _, table := range []string{strings.TrimSuffix(scope, "."), match[1], match[1] + ".0"} {
		if place := o.places[table]; place != "" {
			return place
		}
	}
	return ""
}

// indexOf returns the last table of a list whose first field is a quoted name, or -1.
func indexOf(list reflect.Value, quoted string) int {
	name, err := strconv.Unquote(quoted)
	if err != nil || list.Kind() != reflect.Slice || !isTable(list.Type().Elem()) || list.Type().Elem().NumField() == 0 {
		return -1
	}
	at := list.Len() - 1
	for at >= 0 && list.Index(at).Field(0).String() != name {
		at--
	}
	return at
}

// redact hides the secret keys' values: the password of one that names a server, and all of a token.
func (o *Origins) redact(message string) string {
	for _, key := range o.set.Keys {
		kind, secret := key.Tag.Lookup("secret")
		if !secret || key.value.Kind() != reflect.String {
			continue
		}
		hidden := []string{key.value.String()}
		if kind == "url" {
			hidden = nil
			for _, match := range credential.FindAllStringSubmatch(key.value.String(), -1) {
				hidden = append(hidden, match[1]+match[2])
			}
		}
		for _, text := range hidden {
			if len(text) > 3 { // a shorter one would blot out ordinary words
				message = strings.ReplaceAll(message, text, "xxxxx")
			}
		}
	}
	return message
}
