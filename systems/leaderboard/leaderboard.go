// Package leaderboard is a world's side of durable leaderboards. Games use it
// through package systems. A score is an entry of the outbox that its commit
// applies, and a reading is slow work.
package leaderboard

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/work"
)

const (
	// MaxTop is the most places in one reading.
	MaxTop = 100
	// MaxPoints bounds scores and their sums, either side of zero, to what JavaScript holds exactly.
	MaxPoints = 1<<53 - 1
	// Kind marks a [Score] in the outbox. No type has such a name.
	Kind = "tickwire.score"
)

// Keep says how a player's scores combine.
type Keep string

// The ways.
const (
	Highest Keep = "highest"
	Lowest  Keep = "lowest"
	Sum     Keep = "sum"
)

// Score is one submission.
type Score struct {
	Board  string `json:"board"`
	Keep   Keep   `json:"keep"`
	Player string `json:"player"`
	Points int64  `json:"points"`
}

// StandingsQuery is the slow work of reading a board.
type StandingsQuery struct {
	Board  string `json:"board"`
	Keep   Keep   `json:"keep"`
	Top    int    `json:"top"`
	Player string `json:"player"`
}

// Standing is one player's place. Equal points share a rank.
type Standing struct {
	Player string
	Points int64
	// Rank counts from 1. It is 0 for a player who has no score.
	Rank int
}

// Standings is a reading of a board.
type Standings struct {
	// Top lists the best first, and equals by their ids.
	Top []Standing
	// Own is the player that was asked about.
	Own Standing
}

// Rank numbers the places in Top.
func (s Standings) Rank() {
	for i := range s.Top {
		if s.Top[i].Rank = i + 1; i > 0 && s.Top[i].Points == s.Top[i-1].Points {
			s.Top[i].Rank = s.Top[i-1].Rank
		}
	}
}

type rules struct{ boards map[string]board }

type board struct {
	keep Keep
	read func(*ecs.World, Standings, error)
}

// Declare gives a game a board. read may be nil.
func Declare(g *ecs.Game, name string, keep Keep, read func(*ecs.World, Standings, error)) error {
	r := ecs.Extension[rules](g)
	switch _, taken := r.boards[name]; {
	case taken:
		return fmt.Errorf("leaderboard %q is declared twice", name)
	case keep != Highest && keep != Lowest && keep != Sum:
		return fmt.Errorf("leaderboard %q must keep systems.Highest, systems.Lowest or systems.Sum", name)
	case r.boards == nil:
		r.boards = map[string]board{}
		if err := errors.Join(work.Declare(g, r.answer), progress.Declare(g, func(*progress.Rules) error { return nil })); err != nil {
			return err
		}
	}
	r.boards[name] = board{keep, read}
	return progress.CheckName("a leaderboard's name", name)
}

func (r *rules) answer(w *ecs.World, query StandingsQuery, standings Standings, err error) {
	if read := r.boards[query.Board].read; read != nil {
		standings.Own.Player = query.Player
		read(w, standings, err)
	}
}

func find(w *ecs.World, name string) board {
	b, known := ecs.Extension[rules](w.Game()).boards[name]
	if !known {
		panic(fmt.Sprintf("systems: game %q has no leaderboard %q; declare it with systems.Leaderboard", w.Game().Name(), name))
	}
	return b
}

// Submit puts a score in the outbox.
func Submit(w *ecs.World, name, key, player string, points int64) error {
	score := Score{name, find(w, name).keep, player, points}
	if err := errors.Join(progress.CheckName("a score's key", key), progress.CheckName("a score's player", player)); err != nil {
		return err
	}
	if points < -MaxPoints || points > MaxPoints {
		return fmt.Errorf("a score of %d is beyond ±%d", points, int64(MaxPoints))
	}
	// No name holds a tab, so this key is nothing else's.
	return progress.Of(w).Add(Kind, strings.Join([]string{name, player, key}, "\t"), score)
}

// Read starts a reading, unless the same one is pending.
func Read(w *ecs.World, name string, top int, player string) error {
	b := find(w, name)
	if b.read == nil {
		panic(fmt.Sprintf("systems: leaderboard %q has no function to take a reading; give systems.Leaderboard one", name))
	}
	if top < 0 || top > MaxTop {
		return fmt.Errorf("a reading has 0 to %d places, not %d", MaxTop, top)
	}
	if err := progress.CheckName("a reading's player", player); err != nil && player != "" {
		return err
	}
	return work.Add(w, fmt.Sprint(name, "\t", top, "\t", player), StandingsQuery{name, b.keep, top, player})
}
