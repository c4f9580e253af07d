package inspect

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	recorded "github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/motion"
)

// mostListed is how many entities of a replay are shown, besides the players'.
const mostListed = 2048

// timeline is what the page needs to know of a recording. The page keeps the
// clock, and asks for one tick at a time.
type timeline struct {
	First, Last uint64
	Difference  *recorded.Difference
}

// theatre shows a recording.
type theatre struct {
	mu     sync.Mutex
	player *recorded.Player
	motion *motion.Rules
}

// RouteReplay is [Route] for a recording, which it shows through a player of its own. difference may be nil.
func RouteReplay(mux *http.ServeMux, game *ecs.Game, file *recorded.File, difference *recorded.Difference) error {
	player, err := recorded.NewPlayer(game, file)
	if err != nil {
		return err
	}
	t, about := &theatre{player: player, motion: motion.NewRules(game)}, describe(game)
	about.Replay = &timeline{file.First(), file.Last(), difference}
	routePage(mux, about)
	mux.HandleFunc("GET /api/sessions", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, []Summary{{ID: cmp.Or(file.Session, "recording")}})
	})
	mux.HandleFunc("GET /api/sessions/{id}", t.show)
	return nil
}

func (t *theatre) show(w http.ResponseWriter, r *http.Request) {
	focus, err := focusOf(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	tick, err := strconv.ParseUint(r.FormValue("tick"), 10, 64)
	if err != nil {
		http.Error(w, "tick must be a whole number", http.StatusBadRequest)
		return
	}
	shown, err := t.report(tick, focus)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	reply(w, shown)
}

func (t *theatre) report(tick uint64, focus session.Focus) (*report, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.player.Seek(tick); err != nil {
		return nil, err
	}
	w := t.player.World()
	in, listed := &session.Inspection{Tick: w.Tick()}, map[ecs.Entity]bool{0: true}
	list := func(e ecs.Entity) {
		if !listed[e] {
			specimen := session.Specimen{Entity: e, Components: w.Raw().Components(e)}
			specimen.Position, specimen.Placed = t.motion.Of(w, e)
			in.Entities, listed[e] = append(in.Entities, specimen), true
		}
	}
	var picked ecs.Entity
	if focus.Entity != 0 {
		picked = w.Raw().At(int(focus.Entity))
	}
	list(picked)
	for seat := range w.Seats() {
		tier, link := governor.Of(w).Link(seat)
		in.Players = append(in.Players, session.PlayerStats{
			Player: seat.Player(), Seat: seat.ID(), Team: seat.Team, Controls: seat.Controls(), RTT: link.Ping, Tier: tier, Link: link,
		})
		if list(seat.Controls()); focus.Entity == 0 && seat.Player() == focus.Player {
			picked = seat.Controls()
		}
	}
	in.Population = sample(w, list)
	shown := newReport(w.Game(), in)
	shown.State = stateOf(w, picked)
	return shown, nil
}

// sample lists evenly spaced entities, and returns how many there are in all.
func sample(w *ecs.World, list func(ecs.Entity)) (population int) {
	var all []ecs.Entity
	for table := range ecs.Tables(w) {
		all = append(all, table.Entities()...)
	}
	for i := 0; i < len(all); i += (len(all) + mostListed - 1) / mostListed {
		list(all[i])
	}
	return len(all)
}

// stateOf lists every field of an entity, exactly, sent or not.
func stateOf(w *ecs.World, e ecs.Entity) (state []component) {
	for _, id := range w.Raw().Components(e) {
		plan := w.Game().Components()[id].Plan
		c := component{plan.Name, [][2]string{}}
		for _, leaf := range plan.Leaves {
			c.Fields = append(c.Fields, [2]string{leaf.Path, format(leaf.Scalar, w.Raw().Peek(e, id))})
		}
		state = append(state, c)
	}
	return state
}
