package ecs

// Entry is a kind of thing that a [Journal] is told. docs/replays.md gives the
// data of each. The numbers are stored, and must not change.
type Entry uint8

// The kinds of entry.
const (
	EntryStep Entry = iota + 1
	EntryDone
	EntryAdmit
	EntryLeave
	EntryDisconnect
	EntryResume
	EntryKick
	EntryDeliver
	EntryInput
	EntryMove
	EntrySuspicion
	EntryEvent
	EntryLink
	EntryTier
	EntrySeen
	EntryShot
)

// Journal is told, in order, all that enters a world from outside: with that and
// a save, the match can be run again. What it is given is valid until it returns.
type Journal interface {
	Note(kind Entry, seat SeatID, data []byte)
	// NoteLanes is for numbers that change little from one tick to the next.
	NoteLanes(kind Entry, seat SeatID, lanes []int32)
}

// SetJournal gives the world a journal, or with nil takes it away.
func (r Raw) SetJournal(j Journal) { r.world.journal = j }

// Journal returns the world's journal, or nil. A pass that changes the world, or
// answers game code, by what it knows of the outside must note that here.
func (r Raw) Journal() Journal { return r.world.journal }

// noting reports whether a call must be noted. Those that game code makes follow from earlier entries.
func (w *World) noting() bool { return w.journal != nil && !w.inSystem }

func (w *World) note(kind Entry, seat SeatID) {
	if w.noting() {
		w.journal.Note(kind, seat, nil)
	}
}

func (w *World) noteAdmit(id SeatID, player Player) {
	if w.noting() {
		var s saver
		s.player(player)
		w.journal.Note(EntryAdmit, id, s)
	}
}

func (w *World) noteDeliver(name string, message []byte) {
	if w.noting() {
		var s saver
		s.text(name)
		w.journal.Note(EntryDeliver, 0, append(s, message...))
	}
}

// RedoAdmit does what an [EntryAdmit] noted, and reports whether it is well formed.
func (r Raw) RedoAdmit(data []byte) bool {
	l := loader{rest: data}
	if player := l.player(); l.err == nil {
		_, _ = r.world.Readmit(player) // a refusal shows as a difference in the seats
	}
	return l.err == nil
}

// RedoDeliver does what an [EntryDeliver] noted, and reports whether it is well formed.
func (r Raw) RedoDeliver(data []byte) bool {
	l := loader{rest: data}
	if name := l.text(); l.err == nil {
		_ = r.world.Deliver(name, l.rest) // it may have been refused the first time too
	}
	return l.err == nil
}
