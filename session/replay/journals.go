package replay

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

// journals is all the recorders of one world, which has room for one journal.
type journals struct{ all []*journal }

func journalsOf(w *ecs.World) *journals {
	return ecs.StateOf(w, func(*ecs.World) *journals { return new(journals) })
}

func (r *Recorder) attach() {
	js := journalsOf(r.world)
	js.all = append(js.all, (*journal)(r))
	js.install(r.world)
}

func (r *Recorder) detach() {
	js := journalsOf(r.world)
	js.all = slices.DeleteFunc(js.all, func(j *journal) bool { return j == (*journal)(r) })
	js.install(r.world)
}

func (js *journals) install(w *ecs.World) {
	switch len(js.all) {
	case 0:
		w.Raw().SetJournal(nil)
	case 1:
		w.Raw().SetJournal(js.all[0])
	default:
		w.Raw().SetJournal(js)
	}
}

func (js *journals) Note(kind ecs.Entry, seat ecs.SeatID, data []byte) {
	for _, j := range js.all {
		j.Note(kind, seat, data)
	}
}

func (js *journals) NoteLanes(kind ecs.Entry, seat ecs.SeatID, lanes []int32) {
	for _, j := range js.all {
		j.NoteLanes(kind, seat, lanes)
	}
}
