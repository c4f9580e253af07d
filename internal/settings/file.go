package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

func (s *Set) loadFile(path string, origins *Origins) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the configuration: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
		return err
	case len(text) > maxFileBytes:
		return fmt.Errorf("%s is over %d bytes, which no configuration needs", path, maxFileBytes)
	}
	origins.places, err = s.Decode(path, text)
	return err
}

// Decode fills the keys from a file's text. It never quotes a line, which might hold a secret.
func (s *Set) Decode(path string, text []byte) (places map[string]string, _ error) {
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	place := func(line int) string { return fmt.Sprintf("%s line %d", path, line) }
	entries := outline(text)
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(document(s.top...))
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		name := strings.Join(unknown.Errors[0].Key(), ".")
		return nil, fmt.Errorf("%s: unknown key %q%s", place(line), name, s.hint(name))
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("%s: %w", place(line), s.explain(strings.TrimPrefix(bad.Error(), "toml: "), text, line, entries))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	places = map[string]string{}
	for _, e := range entries {
		if err := s.doubt(e, places[e.name] != ""); err != nil {
			return nil, fmt.Errorf("%s: %w", place(e.line), err)
		}
		places[e.name] = place(e.line)
	}
	return places, nil
}

// doubt refuses what the library takes, and its writer cannot have meant.
func (s *Set) doubt(e entry, again bool) error {
	switch key := s.lookUp(e.name); {
	case key == nil:
	case again:
		return fmt.Errorf("%s is set twice", key.Name) // in two letter cases
	case key.value.Type().Name() == "Duration" && e.isNumber: // as nanoseconds
		return key.refuse(errWrongType)
	case key.value.Kind() == reflect.Slice && e.isTable && strings.HasSuffix(e.name, key.Name):
		return key.refuse(errWrongType)
	case e.hasControl && key.value.Kind() == reflect.String:
		return errBackslash
	}
	return nil
}

var errBackslash = errors.New(`a backslash between double quotes starts an escape; put a Windows path between single quotes, as in 'C:\games'`)

// isMismatch matches the library's complaints that speak of Go's types.
var isMismatch = regexp.MustCompile(`cannot (decode|store|be stored|be assigned)|does not fit|out of range|too (large|small)`)

// explain puts the library's complaint about a line in the file's own terms.
func (s *Set) explain(complaint string, text []byte, line int, entries []entry) error {
	lines := strings.Split(string(text), "\n")
	whole := lines[min(max(line, 1), len(lines))-1]
	name, value, _ := strings.Cut(whole, "=")
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	table, parsed := "", false
	for _, e := range entries {
		if e.isTable && e.line < line {
			table = e.name + "."
		}
		parsed = parsed || e.line >= line
	}
	switch key := s.lookUp(table + name); {
	case strings.Contains(complaint, "UTF-8"):
		return errors.New("the file is not in UTF-8; save it as that")
	case !parsed && strings.ContainsAny(value, "“”‘’„"):
		return errors.New(`the quotes are curly; use straight ones (")`)
	case !parsed && strings.ContainsRune(whole, '\u00a0'):
		return errors.New("there is a non-breaking space; use an ordinary one")
	case !parsed && strings.Contains(complaint, "escape"):
		return errBackslash
	case key == nil || strings.Contains(complaint, "already"):
		return errors.New(complaint)
	case isMismatch.MatchString(complaint), !parsed && strings.IndexAny(value, `"'[{`) != 0:
		return key.refuse(errWrongType)
	default:
		return key.refuse(errors.New(complaint))
	}
}

// lookUp returns a key by its full name, also one within a list of tables, such as "experience.0.mode".
func (s *Set) lookUp(name string) *Key {
	var within Key
	keys := s.top
	for part := range strings.SplitSeq(name, ".") {
		if _, err := strconv.Atoi(part); err == nil {
			continue
		}
		key := find(keys, strings.TrimPrefix(within.Name+"."+part, "."))
		if key == nil {
			return nil
		}
		within, keys = *key, nil
		t := key.value.Type()
		if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if isTable(t) {
			keys = fields(reflect.New(t).Elem(), within)
		}
	}
	if within.Name == "" {
		return nil
	}
	return &within
}

// hint names what an unknown key was probably meant to be.
func (s *Set) hint(name string) string {
	name = strings.ToLower(name)
	dot := strings.LastIndex(name, ".")
	last := name[dot+1:]
	plain := strings.ReplaceAll(last, "-", "_")
	for _, guess := range []string{plain, plain + "s", strings.TrimSuffix(plain, "s")} {
		if guess != last && s.lookUp(name[:dot+1]+guess) != nil {
			return fmt.Sprintf("; did you mean %q?", guess)
		}
	}
	if dot >= 0 && find(s.Keys, last) != nil {
		return fmt.Sprintf("; %s belongs above the first [table]", last)
	}
	return ""
}
