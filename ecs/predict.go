package ecs

import "github.com/tickwire/tickwire/ecs/internal/store"

// Prediction is how a client steers the world in which it runs ahead of the
// server. In that world, only what the client simulates has an [Owner].
type Prediction struct {
	// Replaying is set while ticks that have run before run again.
	Replaying bool
	// Name returns the id for the nth spawn of a tick, the same in every replay; or zero to skip it.
	Name func(tick uint64, nth int) Entity
}

// Predict makes [World.Step] run the [Shared] and [Client] systems, as a client does.
func (r Raw) Predict(p *Prediction) { r.world.prediction = p }

// Sit gives a client's world its one seat.
func (r Raw) Sit(id SeatID, team Team, controls, follows Entity) {
	s := r.world.Seat(id)
	if s == nil {
		s = r.world.putSeat(id, Player{})
	}
	s.Team, s.controls, s.follows = team, controls, follows
}

// Predicting reports whether this is a client's world, running ahead of the server.
func (w *World) Predicting() bool { return w.prediction != nil }

// Replaying reports whether a client is running this tick again, after a
// snapshot disagreed with it. A system that reaches outside the world, to play a
// sound for example, should not do so again.
func (w *World) Replaying() bool { return w.prediction != nil && w.prediction.Replaying }

func (w *World) predictSpawn(t *store.Table) Entity {
	if !t.Mask.Has(ownerID) {
		return 0
	}
	w.spawned++
	e := w.prediction.Name(w.tick, w.spawned)
	if e != 0 {
		w.store.Claim(e)
	}
	return e
}
