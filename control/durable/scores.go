package durable

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/systems/leaderboard"
	"github.com/tickwire/tickwire/systems/progress"
)

// combine is a player's points after a score, for each way of keeping them.
var combine = map[leaderboard.Keep]string{
	leaderboard.Highest: `CASE WHEN excluded.points > scores.points THEN excluded.points ELSE scores.points END`,
	leaderboard.Lowest:  `CASE WHEN excluded.points < scores.points THEN excluded.points ELSE scores.points END`,
	leaderboard.Sum: fmt.Sprintf(`CASE WHEN %[1]s > %[2]d THEN %[2]d WHEN %[1]s < -%[2]d THEN -%[2]d ELSE %[1]s END`,
		`scores.points + excluded.points`, int64(leaderboard.MaxPoints)),
}

func (c *commit) score(ctx context.Context, tx querier, scores []leaderboard.Score) error {
	// All sessions lock rows in one order, so none deadlock.
	slices.SortStableFunc(scores, func(a, b leaderboard.Score) int {
		return cmp.Or(cmp.Compare(a.Board, b.Board), cmp.Compare(a.Player, b.Player))
	})
	for _, s := range scores {
		if _, err := exec(ctx, tx, `INSERT INTO scores (game, board, player, points) VALUES ($1, $2, $3, $4)
			ON CONFLICT (game, board, player) DO UPDATE SET points = `+combine[s.Keep], c.Game, s.Board, s.Player, s.Points); err != nil {
			return err
		}
	}
	return nil
}

func scoreOf(e progress.Entry) (score leaderboard.Score, ok bool) {
	ok = e.Kind == leaderboard.Kind && json.Unmarshal(e.Value, &score) == nil && combine[score.Keep] != ""
	return score, ok
}

// Standings reads a game's leaderboard.
func (db *DB) Standings(ctx context.Context, game string, query leaderboard.StandingsQuery) (s leaderboard.Standings, err error) {
	order, better := "DESC", ">"
	if query.Keep == leaderboard.Lowest {
		order, better = "ASC", "<"
	}
	s.Top, err = collect(ctx, db.sql, func(s *leaderboard.Standing) []any { return []any{&s.Player, &s.Points} },
		`SELECT player, points FROM scores WHERE game = $1 AND board = $2 ORDER BY points `+order+`, player LIMIT $3`, game, query.Board, query.Top)
	if s.Rank(); err != nil || query.Player == "" {
		return s, err
	}
	own, err := collect(ctx, db.sql, func(s *leaderboard.Standing) []any { return []any{&s.Player, &s.Points, &s.Rank} },
		`SELECT player, points, 1 + (SELECT count(*) FROM scores WHERE game = $1 AND board = $2 AND points `+better+` own.points)
		FROM scores own WHERE game = $1 AND board = $2 AND player = $3`, game, query.Board, query.Player)
	if len(own) > 0 {
		s.Own = own[0]
	}
	return s, err
}
