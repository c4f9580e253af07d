package main

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// Rules may differ from match to match.
type Rules struct{ SquadSize, LobbySeconds, StormSeconds int }

// Status is the replica that tells everyone where the match stands.
type Status struct {
	Fighting bool
	// Waited is how many ticks the lobby has had two squads for.
	Waited    uint32 `net:"-"`
	Countdown uint16
	Squads    uint8
}

// Storm hurts all who are further than Radius from it.
type Storm struct {
	Radius float32 `net:"max=512,step=1/16,lerp"`
}

// Result goes to the backend. With no winners, the last squads fell together.
type Result struct {
	Squad   ecs.Team `json:"squad"`
	Winners []string `json:"winners"`
}

func (r Result) announcement() string {
	if r.Squad == 0 {
		return "nobody wins"
	}
	return fmt.Sprintf("squad %d wins", r.Squad)
}

func status(w *ecs.World) *Status { return systems.ReplicaNamed[Status](w, "status").Write(w) }

func fighting(w *ecs.World) bool { return status(w).Fighting }

func enlist(w *ecs.World, seat *ecs.Seat) {
	if seat.Team == 0 { // a queue or a backend may have chosen one
		seat.Team = squadFor(w, seat)
	}
	starts := slices.Collect(ecs.AssetOf[Island](w).all('S'))
	at := starts[int(seat.Team)%len(starts)]
	at.X += 4*w.Rand().Float32() - 2
	at.Y += 4*w.Rand().Float32() - 2
	seat.Control(w.Spawn(at, Fighter{Health: 100, Squad: seat.Team}, Gun{Ammo: 10}))
}

// squadFor returns the first squad with room that holds only the player's party, or only players without one.
func squadFor(w *ecs.World, newcomer *ecs.Seat) ecs.Team {
	for squad := ecs.Team(1); squad < 255; squad++ {
		members, strangers := 0, false
		for seat := range w.Seats() {
			if seat.Team == squad {
				members++
				strangers = strangers || seat.Party() != newcomer.Party()
			}
		}
		if members < ecs.SettingsOf[Rules](w).SquadSize && !strangers {
			return squad
		}
	}
	return 255
}

// desert leaves the truck to the others: the engine despawns what a leaving player controls.
func desert(w *ecs.World, seat *ecs.Seat) {
	if truck, driving := ecs.Read[Truck](w, seat.Controls()); driving {
		alight(w, truck.Crew[0])
	}
}

// standing counts the squads that have somebody alive, and returns one of them.
func standing(w *ecs.World) (count uint8, last ecs.Team) {
	var counted [256]bool
	ecs.Each(w, func(_ ecs.Entity, f *Fighter) {
		if !counted[f.Squad] {
			counted[f.Squad], count, last = true, count+1, f.Squad
		}
	}, ecs.Without[Guard]())
	return count, last
}

// muster counts the squads, and ends the lobby when every seat is taken, or two squads have waited long enough.
func muster(w *ecs.World) {
	s := status(w)
	if s.Squads, _ = standing(w); s.Fighting {
		return
	}
	if s.Waited++; s.Squads < 2 {
		s.Waited = 0
	}
	left := ecs.SettingsOf[Rules](w).LobbySeconds - int(s.Waited)/w.Game().Rates().Simulate
	s.Countdown = uint16(max(left, 0))
	full := ecs.Count(w, ecs.With[Fighter](), ecs.Without[Guard]()) == w.Settings().Seats
	if s.Squads >= 2 && (left <= 0 || full) {
		s.Fighting = true
		w.SetJoinable(false)
	}
}

func closeIn(w *ecs.World) {
	speed := ecs.AssetOf[Island](w).size().Len() / 2 / float32(ecs.SettingsOf[Rules](w).StormSeconds)
	ecs.Each2(w, func(_ ecs.Entity, eye *Pos, storm *Storm) {
		storm.Radius = max(storm.Radius-speed*w.Dt(), 0)
		ecs.Each2(w, func(_ ecs.Entity, at *Pos, f *Fighter) {
			if w.Tick()%3 == 0 && at.vec().Sub(eye.vec()).Len() >= storm.Radius {
				f.hurt(1)
			}
		})
	})
}

// spectate has the fallen watch a squadmate, or else anyone who is left.
func spectate(w *ecs.World) {
	for seat := range w.Seats() {
		if seat.Viewpoint() != 0 {
			continue
		}
		ecs.Each(w, func(e ecs.Entity, f *Fighter) {
			if f.Squad == seat.Team || seat.Viewpoint() == 0 {
				seat.Follow(e)
			}
		}, ecs.Without[Guard]())
	}
}

func judge(w *ecs.World) {
	count, squad := standing(w)
	if count > 1 {
		return
	}
	result := Result{Squad: squad, Winners: []string{}}
	for seat := range w.Seats() {
		if seat.Team == squad {
			result.Winners = append(result.Winners, seat.Player())
		}
	}
	// The post and the end are stored together. If the outbox is full, the next tick tries again.
	if systems.Post(w, "result", result) == nil {
		w.End(result.announcement())
	}
}
