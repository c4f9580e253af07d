package rewind

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/ecs"
)

// What a player saw rests on which packets reached it, so a journal is told the
// answers: one entry to say that the query looks into the past, one for each
// entity that it yields, and one at its end. A query of the present is one entry,
// and a replay runs it again.
const (
	seenPresent byte = iota
	seenPast
	seenEntity
	seenEnd
)

// Answer is a query that is being answered.
type Answer struct {
	witness  *Witness
	found    []Sighting
	next     int
	journal  ecs.Journal // nil unless the answer is noted
	seat     ecs.SeatID
	recalled bool
}

// Ask starts a query. The caller must close the answer, the newest first.
func (wt *Witness) Ask(w *ecs.World, q *Query) Answer {
	a := Answer{witness: wt}
	if wt.Recall != nil {
		if data := wt.Recall(); len(data) == 1 && data[0] == seenPast {
			a.recalled = true
			return a
		}
	}
	var viewer *ecs.Seat
	a.found, viewer = wt.search(w, q)
	switch journal := w.Raw().Journal(); {
	case journal == nil:
	case viewer == nil:
		journal.Note(ecs.EntrySeen, 0, wt.entry(seenPresent))
	default:
		a.journal, a.seat = journal, viewer.ID()
		journal.Note(ecs.EntrySeen, a.seat, wt.entry(seenPast))
	}
	return a
}

// Next fills value with the queried component of the next entity seen, and returns that entity; or zero.
func (a *Answer) Next(component *ecs.ComponentInfo, value []byte) ecs.Entity {
	if a.recalled {
		data := a.witness.Recall()
		if len(data) != 1+8+len(value) || data[0] != seenEntity {
			return 0
		}
		copy(value, data[1+8:])
		return ecs.Entity(binary.LittleEndian.Uint64(data[1:]))
	}
	for a.next < len(a.found) {
		s := a.found[a.next]
		if a.next++; !a.witness.load(s, component, value) {
			continue
		}
		if a.journal != nil {
			a.witness.noted = append(appendEntity(a.witness.entry(seenEntity), s.Entity), value...)
			a.journal.Note(ecs.EntrySeen, a.seat, a.witness.noted)
		}
		return s.Entity
	}
	if a.journal != nil {
		a.journal.Note(ecs.EntrySeen, a.seat, a.witness.entry(seenEnd))
	}
	return 0
}

// Close ends the use of an answer.
func (a *Answer) Close() { a.witness.found = a.witness.found[:len(a.witness.found)-len(a.found)] }

// NoteShot passes on the verdict on a shot.
func (wt *Witness) NoteShot(w *ecs.World, shooter, victim ecs.Entity) {
	if wt.OnShot != nil && !w.Replaying() {
		wt.OnShot(Shot{Tick: w.Tick(), Shooter: shooter, Victim: victim})
	}
	if journal := w.Raw().Journal(); journal != nil {
		owner, _ := ecs.Read[ecs.Owner](w, shooter)
		wt.noted = appendEntity(appendEntity(wt.noted[:0], shooter), victim)
		journal.Note(ecs.EntryShot, owner.Seat, wt.noted)
	}
}

func (wt *Witness) entry(part byte) []byte {
	wt.noted = append(wt.noted[:0], part)
	return wt.noted
}

func appendEntity(data []byte, e ecs.Entity) []byte {
	return binary.LittleEndian.AppendUint64(data, uint64(e))
}
