package progress

import (
	"encoding/json"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// Message names one way in which the database's side changes a [Ledger].
type Message[T any] string

const (
	// Load gives the world a player's stored progress, just before the player is seated.
	Load Message[Row] = "progress.load"
	// Offer has the game grant a purchase, unless it has, or its player is not connected.
	Offer Message[Order] = "progress.offer"
	// Evict removes a player whose progress another session waits for.
	Evict Message[string] = "progress.evict"
	// Cut marks all that has changed as part of the commit with this stamp.
	Cut Message[uint64] = "progress.cut"
	// Saved says that the commit with this stamp is in the database.
	Saved Message[uint64] = "progress.saved"
	// Reopen squares a restored world with the database.
	Reopen Message[Books] = "progress.reopen"
)

// Deliver hands the message to a world, between ticks.
func (m Message[T]) Deliver(w *ecs.World, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.Deliver(string(m), text)
}

func (m Message[T]) declare(handle func(*Ledger, T)) ecs.Option {
	return ecs.Outside(string(m), func(w *ecs.World, value T) { handle(Of(w), value) })
}

// Row is a player's stored progress. A new player's Data is empty.
type Row struct{ Player, Data string }

// Books is what the database holds for a session: the stamp of its latest commit, and the progress that it leases.
type Books struct {
	Stamp uint64
	Rows  map[string]string
	// Departed are the players whom it has teleported, which a checkpoint may not know.
	Departed []string `json:"-"`
}

func (l *Ledger) load(row Row) {
	a := l.open(row.Player)
	l.reset(a, []byte(row.Data))
	a.Leased, a.Releasing, a.Left = true, false, l.seatOf(row.Player) == nil
	a.change()
}

func (l *Ledger) evict(player string) {
	if seat := l.seatOf(player); seat != nil {
		seat.Kick()
	}
	l.Urgent = true
}

func (l *Ledger) cut(stamp uint64) {
	l.Stamp, l.Urgent = stamp, false
	for _, a := range l.Accounts {
		if !a.Changed {
			continue
		}
		l.settle(a)
		a.Changed, a.InCut, a.Releasing, a.record = false, true, a.Left, a.record[:0]
		for i := range a.Receipts {
			a.Receipts[i].Stage = max(a.Receipts[i].Stage, InCut)
		}
	}
	for _, e := range l.Outbox {
		e.InCut, e.record = true, nil
	}
}

func (l *Ledger) saved(stamp uint64) {
	if stamp != l.Stamp {
		return
	}
	for _, a := range l.Accounts {
		if a.InCut {
			a.InCut, a.record = false, a.record[:0]
		}
		for i := range a.Receipts {
			if a.Receipts[i].Stage == InCut {
				a.Receipts[i].Stage = Committed
			}
		}
	}
	for seat := range l.world.Seats() {
		l.confirm(seat)
	}
	l.Accounts = slices.DeleteFunc(l.Accounts, func(a *Account) bool {
		gone := a.Releasing && a.Left
		if gone {
			delete(l.byPlayer, a.Player)
		}
		return gone
	})
	l.Outbox = slices.DeleteFunc(l.Outbox, func(e *Entry) bool { return e.InCut })
}

// reopen lets the newer of world and database win, for all accounts at once:
// each is consistent in itself, and a mix of the two could repeat a trade.
func (l *Ledger) reopen(books Books) {
	l.saved(books.Stamp)
	behind := books.Stamp > l.Stamp
	if behind {
		l.Stamp, l.Outbox = books.Stamp, nil
	}
	for _, a := range l.Accounts {
		data, leased := books.Rows[a.Player]
		if leased && behind {
			leased = l.rules.Shape.Check([]byte(data)) == nil
		}
		if leased && behind {
			l.reset(a, []byte(data))
		}
		if behind || !leased { // what is still pending is offered again
			a.Receipts = slices.DeleteFunc(a.Receipts, func(r Receipt) bool { return r.Stage != Committed })
		}
		a.Leased = a.Leased && leased
		a.change()
		l.Urgent = l.Urgent || a.Left || a.InCut || len(a.Receipts) > 0
	}
	l.Urgent = l.Urgent || len(l.Outbox) > 0
	for seat := range l.world.Seats() {
		if a := l.byPlayer[seat.Player()]; l.rules.Shape != nil && (a == nil || !a.Leased) {
			seat.Kick() // it had left, and its progress may be in play elsewhere
		}
	}
}
