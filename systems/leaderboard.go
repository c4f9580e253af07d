package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/leaderboard"
	"github.com/tickwire/tickwire/systems/progress"
)

type (
	// Standings is a reading of a leaderboard: its Top places, and one player's Own.
	Standings = leaderboard.Standings
	// Standing is one player's points and rank.
	Standing = leaderboard.Standing
)

// What a leaderboard keeps of each player's scores. Under Lowest, the fewest points rank first.
const (
	Highest = leaderboard.Highest
	Lowest  = leaderboard.Lowest
	Sum     = leaderboard.Sum
)

// Leaderboard declares a board that all of a game's sessions share, in the database.
// read takes the outcome of each [ReadLeaderboard], between ticks; it may be nil.
func Leaderboard(name string, keep leaderboard.Keep, read func(w *ecs.World, standings Standings, err error)) ecs.Option {
	return func(g *ecs.Game) error {
		if !progress.Served {
			return nil
		}
		return leaderboard.Declare(g, name, keep, read)
	}
}

// Submit gives a player a score, which is stored together with all progress as it
// then stands. The key names the occasion within the match, such as "round 3": a
// player's second score under one key is dropped, so a restored match may submit
// it again. It fails as [Post] does, and panics unless the game declares the board.
func Submit(w *ecs.World, board, key, player string, points int64) error {
	if !progress.Served {
		return nil
	}
	return leaderboard.Submit(w, board, key, player, points)
}

// ReadLeaderboard asks for a board's top places, at most 100, and for the rank of a
// player, who may be "". The reading includes what this session has submitted so far.
// It is slow work, and fails as [Start] does.
func ReadLeaderboard(w *ecs.World, board string, top int, player string) error {
	if !progress.Served {
		return nil
	}
	return leaderboard.Read(w, board, top, player)
}
