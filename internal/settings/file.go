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
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

func (s *Set) loadFile(path string, origins *Origins) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
		return err
	case len(text) > maxFileBytes:
		return fmt.Errorf("%s is over %d bytes, which no configuration needs", path, maxFileBytes)
	}
	return s.Decode(path, text, origins)
}

// Decode fills the keys from a file's text. It never quotes a line, which might hold a secret.
func (s *Set) Decode(path string, text []byte, origins *Origins) error {
	place := func(line int) string { return fmt.Sprintf("%s line %d", path, line) }
	entries := outline(text)
	for _, e := range entries {
		if origins != nil {
			origins.places[e.name] = place(e.line)
		}
		// The library would take 150 for 150 ns.
		if key := s.lookUp(e.name); key != nil && key.value.Type().Name() == "Duration" && e.isNumber {
			return fmt.Errorf("%s: %w", place(e.line), key.refuse(errWrongType))
		}
	}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(document(s.top...))
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		name := strings.Join(unknown.Errors[0].Key(), ".")
		return fmt.Errorf("%s: unknown key %q%s", place(line), name, s.hint(name))
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return err
	}
	line, _ := bad.Position()
	cause := errors.New(strings.TrimPrefix(bad.Error(), "toml: "))
	if isMismatch.MatchString(cause.Error()) {
		cause = errors.Join(errWrongType, cause)
	}
	if key := s.keyAt(text, line, entries); key != nil && !strings.Contains(cause.Error(), "already") {
		return fmt.Errorf("%s: %w", place(line), key.refuse(cause))
	}
	return fmt.Errorf("%s: %s", place(line), strings.TrimPrefix(bad.Error(), "toml: "))
}

// isMismatch matches the library's complaints that speak of Go's types.
var isMismatch = regexp.MustCompile(`cannot (decode|store|be assigned)|does not fit`)

// keyAt returns the key on a line. Where the line does not parse, it also makes the complaint one about the key's type.
func (s *Set) keyAt(text []byte, line int, entries []entry) *Key {
	table := ""
	for _, e := range entries {
		if e.line == line {
			return s.lookUp(e.name)
		}
		if e.isTable && e.line < line {
			table = e.name + "."
		}
	}
	lines := strings.Split(string(text), "\n")
	name, _, isAssignment := strings.Cut(lines[min(line, len(lines))-1], "=")
	key := s.lookUp(table + strings.ToLower(strings.TrimSpace(name)))
	if !isAssignment || key == nil {
		return nil
	}
	return key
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

// entry is a key or a table in a file. The name of one in a list of tables has its index.
type entry struct {
	name              string
	line              int
	isTable, isNumber bool
}

// outline lists a file's entries, as far as it parses.
func outline(text []byte) (entries []entry) {
	var parser unstable.Parser
	lengths := map[string]int{} // of the lists of tables
	line, counted := 1, 0
	name := func(within string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); {
			if n := lengths[within]; n > 0 {
				within += "." + strconv.Itoa(n-1)
			}
			within = strings.TrimPrefix(within+"."+strings.ToLower(string(parts.Node().Data)), ".")
			at := max(int(parts.Node().Raw.Offset), counted)
			line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
		}
		return within
	}
	var descend func(within string, node *unstable.Node)
	descend = func(within string, node *unstable.Node) {
		if node.Kind == unstable.KeyValue {
			within, node = name(within, node), node.Value()
			entries = append(entries, entry{name: within, line: line, isNumber: node.Kind == unstable.Integer && string(node.Data) != "0"})
		}
		for i, children := 0, node.Children(); children.Next(); i++ {
			if node.Kind == unstable.Array {
				descend(within+"."+strconv.Itoa(i), children.Node())
			} else {
				descend(within, children.Node())
			}
		}
	}
	table := ""
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			descend(table, node)
			continue
		}
		if table = name("", node); node.Kind == unstable.ArrayTable {
			lengths[table]++
			table += "." + strconv.Itoa(lengths[table]-1)
		}
		entries = append(entries, entry{name: table, line: line, isTable: true})
	}
	return entries
}
