package progress

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tickwire/tickwire/ecs"
)

// section is the ledger in a world's save.
type section struct {
	Version  int        `json:"version"`
	Stamp    uint64     `json:"stamp"`
	Accounts []*Account `json:"accounts"`
	Outbox   []*Entry   `json:"outbox"`
}

// save runs on the tick, so it encodes only what has changed, and joins the rest as it stands.
func save(w *ecs.World, buf []byte) []byte {
	l := Of(w)
	buf = strconv.AppendUint(append(buf, `{"version":1,"stamp":`...), l.Stamp, 10)
	buf = append(buf, `,"accounts":[`...)
	for _, a := range l.Accounts {
		_ = l.encode(a) // the last good value stands, and the next cut reports it
		buf = append(append(append(buf, `{"data":`...), a.Data...), ',')
		buf = append(append(buf, l.cached(&a.record, &a.Standing)[1:]...), ',')
	}
	buf = append(bytes.TrimSuffix(buf, comma), `],"outbox":[`...)
	for _, e := range l.Outbox {
		buf = append(append(buf, l.cached(&e.record, e)...), ',')
	}
	return append(bytes.TrimSuffix(buf, comma), `]}`...)
}

var comma = []byte{','}

func (l *Ledger) cached(record *[]byte, of any) []byte {
	if len(*record) == 0 {
		text, _ := l.marshal(of) // strings, flags, and JSON that has been checked
		*record = append(*record, text...)
	}
	return *record
}

func restore(w *ecs.World, saved []byte) (err error) {
	var s section
	switch err := json.Unmarshal(saved, &s); {
	case err != nil:
		return err
	case s.Version != 1:
		return fmt.Errorf("version %d is not known to this build", s.Version)
	case slices.Contains(s.Accounts, nil), slices.Contains(s.Outbox, nil):
		return errors.New("a record is null")
	}
	l := Of(w)
	if l.Stamp, l.Outbox = s.Stamp, s.Outbox; l.rules.Shape == nil {
		return nil
	}
	for _, a := range s.Accounts {
		if len(a.Data) == 0 {
			return fmt.Errorf("player %q has no data", a.Player)
		}
		if a.value, a.foreign, err = l.rules.Shape.decode(a.Data); err != nil {
			return fmt.Errorf("player %q: %w", a.Player, err)
		}
		l.Accounts, l.byPlayer[a.Player] = append(l.Accounts, a), a
	}
	return nil
}
