package progress

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
)

// Ledger is the durable state in one world. Other packages only read its fields.
type Ledger struct {
	// Stamp names the latest [Cut]. Later ones have higher stamps, also across restores.
	Stamp    uint64
	Accounts []*Account
	Outbox   []*Entry
	// Urgent is set while something other than plain progress awaits a commit. It is not saved.
	Urgent bool
	// OnFault, if set, is told of a handler's panic, and of progress that cannot be saved.
	OnFault func(player string, err error)

	world    *ecs.World
	rules    *Rules
	byPlayer map[string]*Account
	scratch  bytes.Buffer
	encoder  *json.Encoder
}

// Account is one player's progress. It stays until the player has left and that is committed.
type Account struct {
	// Data is the progress as it was last encoded.
	Data json.RawMessage `json:"data"`
	Standing

	value   any // a pointer to the game's type
	foreign []byte
	touched bool   // value may differ from Data
	record  []byte // the JSON of Standing, or empty if that is out of date
}

// Standing is where an account stands with the database.
type Standing struct {
	Player   string    `json:"player"`
	Receipts []Receipt `json:"receipts,omitempty"`
	// Leased says that it came from the database, which lets only this session write it.
	Leased bool `json:"leased,omitempty"`
	Left   bool `json:"left,omitempty"`
	// Changed says that it has changed since the last cut, and InCut that a cut of it awaits its commit.
	Changed bool `json:"changed,omitempty"`
	InCut   bool `json:"inCut,omitempty"`
	// Releasing says that this commit gives up the lease.
	Releasing bool `json:"releasing,omitempty"`
}

// Of returns a world's ledger. It panics if the game declares no durable state.
func Of(w *ecs.World) *Ledger { return ecs.StateOf(w, newLedger) }

func newLedger(w *ecs.World) *Ledger {
	l := &Ledger{world: w, rules: RulesOf(w.Game()), byPlayer: map[string]*Account{}}
	if l.rules == nil {
		panic(fmt.Sprintf("systems: game %q declares neither Progress nor Outbox", w.Game().Name()))
	}
	l.encoder = json.NewEncoder(&l.scratch)
	return l
}

// Account returns a player's account, or nil.
func (l *Ledger) Account(player string) *Account { return l.byPlayer[player] }

// Write returns a pointer to a seat's progress, which must be of type t, and marks it as changed.
func (l *Ledger) Write(seat *ecs.Seat, t reflect.Type) any {
	if l.rules.Shape == nil || l.rules.Shape.Type != t {
		panic(fmt.Sprintf("systems: %s is not the progress of game %q; declare it with systems.Progress", t, l.world.Game().Name()))
	}
	if l.world.Seat(seat.ID()) != seat {
		panic(fmt.Sprintf("systems: player %q has left, and its progress with it", seat.Player()))
	}
	a := l.open(seat.Player())
	if a.touched = true; !a.Changed {
		a.change()
	}
	return a.value
}

// open returns a player's account. One that no database has supplied starts from the initial value.
func (l *Ledger) open(player string) *Account {
	a := l.byPlayer[player]
	if a == nil {
		a = &Account{Standing: Standing{Player: player}}
		l.Accounts, l.byPlayer[player] = append(l.Accounts, a), a
		l.reset(a, nil)
	}
	return a
}

func (l *Ledger) sit(seat *ecs.Seat, seated bool) {
	if l.rules.Shape == nil {
		return
	}
	a := l.open(seat.Player())
	a.Left, l.Urgent = !seated, l.Urgent || !seated
	a.change()
	if seated {
		l.confirm(seat)
	}
}

func (l *Ledger) seatOf(player string) *ecs.Seat {
	for seat := range l.world.Seats() {
		if seat.Player() == player {
			return seat
		}
	}
	return nil
}

func (a *Account) change() { a.Changed, a.record = true, a.record[:0] }

// reset replaces an account's progress. It panics on data that [Shape.Check] refuses.
func (l *Ledger) reset(a *Account, data []byte) {
	if len(data) == 0 {
		data = l.rules.Shape.initial
	}
	var err error
	if a.value, a.foreign, err = l.rules.Shape.decode(data); err != nil {
		panic(fmt.Errorf("systems: player %q: %w", a.Player, err))
	}
	a.Data, a.touched = bytes.Clone(bytes.TrimSpace(data)), false // as a restore would read it
}

// encode brings Data up to date, or leaves it as it is and says why.
func (l *Ledger) encode(a *Account) error {
	if !a.touched {
		return nil
	}
	text, err := l.marshal(a.value)
	if err != nil {
		return err
	}
	if size := len(text) + len(a.foreign); size >= MaxBytes {
		return fmt.Errorf("it takes %d bytes, and must stay under %d", size, MaxBytes)
	}
	if a.Data = append(append(a.Data[:0], '{'), a.foreign...); len(a.foreign) > 0 && len(text) > len("{}") {
		a.Data = append(a.Data, ',')
	}
	a.Data, a.touched = append(a.Data, text[1:]...), false
	return nil
}

// settle encodes an account, or else takes it back to what was last encoded.
func (l *Ledger) settle(a *Account) {
	if err := l.encode(a); err != nil {
		l.fault(a.Player, fmt.Errorf("progress cannot be saved, and is back to its last good value: %w", err))
		l.reset(a, a.Data)
	}
}

// marshal returns JSON that lasts until the next call.
func (l *Ledger) marshal(value any) ([]byte, error) {
	l.scratch.Reset()
	err := l.encoder.Encode(value)
	return bytes.TrimSuffix(l.scratch.Bytes(), []byte{'\n'}), err
}

func (l *Ledger) fault(player string, err error) {
	if l.OnFault != nil {
		l.OnFault(player, err)
	}
}
