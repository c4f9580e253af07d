package progress

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// ErrOutboxFull means that the database has been away for a long time.
var ErrOutboxFull = errors.New("the outbox is full")

// Entry is a message for the game's backend that awaits its commit.
type Entry struct {
	Key string `json:"key"`
	// Kind is the name of the value's type.
	Kind  string          `json:"kind"`
	Value json.RawMessage `json:"value"`
	InCut bool            `json:"inCut,omitempty"`

	record []byte
}

// CheckName reports what is wrong with a receipt's id, an item's name or an entry's key.
func CheckName(what, name string) error {
	isNotText := func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }
	if name == "" || len(name) > MaxName || strings.ContainsFunc(name, isNotText) {
		return fmt.Errorf("%s must be 1 to %d bytes of UTF-8, with no control characters", what, MaxName)
	}
	return nil
}

// Post adds an entry, unless one with its key is waiting. value points to one of the declared kinds.
func (l *Ledger) Post(key string, value any) error {
	kind := reflect.TypeOf(value).Elem()
	if !slices.Contains(l.rules.Kinds, kind) {
		panic(fmt.Sprintf("systems: game %q has no outbox for %s; declare it with systems.Outbox", l.world.Game().Name(), kind))
	}
	if err := CheckName("an entry's key", key); err != nil {
		return err
	}
	return l.Add(kind.Name(), key, value)
}

// Add is [Ledger.Post] for any kind and key.
func (l *Ledger) Add(kind, key string, value any) error {
	text, err := l.marshal(value)
	if err != nil {
		return err
	}
	if len(text) > MaxBytes {
		return fmt.Errorf("the entry takes %d bytes, over the limit of %d", len(text), MaxBytes)
	}
	size := len(text)
	for _, e := range l.Outbox {
		if size += len(e.Value); e.Key == key {
			return nil
		}
	}
	if len(l.Outbox) >= MaxEntries || size > MaxOutboxBytes {
		return ErrOutboxFull
	}
	l.Outbox, l.Urgent = append(l.Outbox, &Entry{Key: key, Kind: kind, Value: bytes.Clone(text)}), true
	return nil
}
