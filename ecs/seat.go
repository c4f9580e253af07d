package ecs

import (
	"errors"
	"iter"
	"math"
	"slices"
)

const (
	defaultSeats = 100
	// MaxSeats is the most players in one world.
	MaxSeats = math.MaxUint16
)

// The components that every game has.
const (
	ownerID ComponentID = iota
	teamID
	builtInComponents = iota
)

// SeatID numbers a world's seats from 1. It is reused after its player leaves.
type SeatID uint16

// Owner is a built-in component that gives an entity to a seat. That seat always
// sees the entity, and gets its [OwnerOnly] components.
type Owner struct{ Seat SeatID }

// Team numbers a team; zero is no team. As a built-in component it sets an
// entity's team, which is otherwise its owner's.
type Team uint8

// Seat is one player's place in a match. It outlives the entities that it controls.
type Seat struct {
	// Team decides which [TeamOnly] components the player gets. It starts as the roster says, and the game may set it.
	Team Team
	// Suspicion rises by one each time the player's client asserts something
	// impossible, and halves every 30 s. The game may act on it, and add to it.
	Suspicion float32

	world             *World
	id                SeatID
	player, party     string
	claims            map[string]string
	controls, follows Entity
	kicked, away      bool
}

// The errors of [World.Admit].
var (
	ErrFull   = errors.New("ecs: every seat is taken")
	ErrClosed = errors.New("ecs: the match is closed to this player")
)

// OnJoin declares a function that runs when a player takes a seat.
func OnJoin(hook func(*World, *Seat)) Option {
	if !serving {
		return declareNothing
	}
	return func(g *Game) error {
		g.onJoin = append(g.onJoin, hook)
		return needHook("OnJoin", hook != nil)
	}
}

// OnLeave declares a function that runs when a player gives up a seat. After it,
// the entity that the seat still controls is despawned, and the others that it
// owns lose their [Owner].
func OnLeave(hook func(*World, *Seat)) Option {
	if !serving {
		return declareNothing
	}
	return func(g *Game) error {
		g.onLeave = append(g.onLeave, hook)
		return needHook("OnLeave", hook != nil)
	}
}

// Join is [World.Admit] for a player known only by its id.
func (w *World) Join(player string) (*Seat, error) { return w.Admit(Player{ID: player}) }

// Admit seats a player and runs the [OnJoin] hooks. A roster's word on the
// player's party and team stands. A session calls it, between ticks.
func (w *World) Admit(player Player) (*Seat, error) {
	if !w.Joinable() {
		return nil, ErrClosed
	}
	return w.Readmit(player)
}

// Readmit is [World.Admit] even if the match is closed, for a player whose seat a restore has lost.
func (w *World) Readmit(player Player) (*Seat, error) {
	listed := slices.IndexFunc(w.settings.Roster, func(p Player) bool { return p.ID == player.ID })
	switch {
	case w.match.ended, listed < 0 && len(w.settings.Roster) > 0:
		return nil, ErrClosed
	case w.seated >= w.settings.Seats:
		return nil, ErrFull
	case listed >= 0:
		player.Party, player.Team = w.settings.Roster[listed].Party, w.settings.Roster[listed].Team
		w.match.arrived[listed] = true
	}
	id := 1
	for id < len(w.seats) && w.seats[id] != nil {
		id++
	}
	w.noteAdmit(SeatID(id), player)
	w.disown(SeatID(id))
	s := w.putSeat(SeatID(id), player)
	entities := 0
	if advising {
		entities = Count(w)
	}
	w.runHooks(w.game.onJoin, s)
	if advising && w.game.input != nil && s.controls == 0 && s.follows == 0 && Count(w) > entities {
		w.warn(mistake{advice: "OnJoin spawned an entity but the seat controls none, so the player's input goes nowhere; call seat.Control(entity)"})
	}
	return s, nil
}

func (w *World) putSeat(id SeatID, player Player) *Seat {
	w.seats = append(w.seats, make([]*Seat, max(int(id)+1-len(w.seats), 0))...)
	w.seats[id] = &Seat{Team: player.Team, world: w, id: id, player: player.ID, party: player.Party, claims: player.Claims}
	w.seated++
	return w.seats[id]
}

// Leave runs the [OnLeave] hooks and frees a seat. A session calls it, between
// ticks; a game calls [Seat.Kick].
func (w *World) Leave(s *Seat) {
	if w.Seat(s.id) != s {
		return
	}
	w.note(EntryLeave, s.id)
	w.runHooks(w.game.onLeave, s)
	w.Despawn(s.controls)
	w.disown(s.id)
	w.seats[s.id], s.kicked = nil, true
	w.seated--
}

// disown keeps the next holder of a seat's id from inheriting entities, and their secrets.
func (w *World) disown(id SeatID) {
	for t := range Tables(w, With[Owner]()) {
		for _, e := range t.Entities() {
			if owner, _ := Read[Owner](w, e); owner.Seat == id {
				w.remove(e, ownerID)
			}
		}
	}
}

func (w *World) runHooks(hooks []func(*World, *Seat), s *Seat) {
	for _, hook := range hooks {
		w.Run(func(w *World) { hook(w, s) })
	}
}

// Seats yields the taken seats in the order of their ids.
func (w *World) Seats() iter.Seq[*Seat] {
	return func(yield func(*Seat) bool) {
		for _, s := range w.seats {
			if s != nil && !yield(s) {
				return
			}
		}
	}
}

// Seat returns the taken seat with this id, or nil.
func (w *World) Seat(id SeatID) *Seat {
	if int(id) >= len(w.seats) {
		return nil
	}
	return w.seats[id]
}

// SeatOf returns the seat that owns e, or nil.
func (w *World) SeatOf(e Entity) *Seat {
	owner, _ := Read[Owner](w, e)
	return w.Seat(owner.Seat)
}

// ID returns the seat's number.
func (s *Seat) ID() SeatID { return s.id }

// Player returns the id under which the player joined.
func (s *Seat) Player() string { return s.player }

// Party returns an id that the players of one party share, or "" for a player who came alone.
func (s *Seat) Party() string { return s.party }

// Claim returns a fact that the player's credential vouches for, such as "name", or "".
func (s *Seat) Claim(name string) string { return s.claims[name] }

// Control makes the seat own e and send its input there. Zero means control
// nothing. The entity controlled before loses its input and stays owned.
// It does nothing once the player has left.
func (s *Seat) Control(e Entity) {
	w, previous := s.world, s.controls
	if e == previous || w.Seat(s.id) != s {
		return
	}
	for other := range w.Seats() {
		if other.controls == e {
			other.controls = 0
		}
	}
	s.controls = e
	Add(w, e, Owner{s.id})
	if input := w.game.input; input != nil {
		w.remove(previous, input.ID)
		w.add(e, input.ID, nil)
	}
}

// Controls returns the living entity that the seat controls, or zero.
func (s *Seat) Controls() Entity { return s.ifAlive(s.controls) }

// Follow makes the player see the world from e, as a spectator does. It grants
// none of e's hidden components. Zero returns the view to what the seat controls.
func (s *Seat) Follow(e Entity) { s.follows = e }

// Viewpoint returns the living entity from which the player sees the world, or zero.
func (s *Seat) Viewpoint() Entity {
	if s.world.Alive(s.follows) {
		return s.follows
	}
	return s.Controls()
}

// Kick disconnects the player when the tick ends. The [OnLeave] hooks then run.
func (s *Seat) Kick() {
	if !s.kicked {
		s.world.note(EntryKick, s.id)
	}
	s.kicked = true
}

// Kicked reports whether the seat has been kicked, or has left.
func (s *Seat) Kicked() bool { return s.kicked }

// forgive fades every seat's suspicion by one tick's worth.
func (w *World) forgive() {
	const perSecond, negligible = math.Ln2 / 30, 0.01
	for _, s := range w.seats {
		if s != nil && s.Suspicion != 0 {
			if s.Suspicion -= float32(s.Suspicion * (perSecond * w.Dt())); s.Suspicion < negligible {
				s.Suspicion = 0
			}
		}
	}
}

func (s *Seat) ifAlive(e Entity) Entity {
	if !s.world.Alive(e) {
		return 0
	}
	return e
}
