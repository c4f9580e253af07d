package durable

import (
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/systems/progress"
)

// desertedAfter is how long a session may ignore a request for a player's
// progress. It is how long seats are held, so nobody could resume it any more.
const desertedAfter = time.Minute

// Tenure is one process's hold on one session. Every write for a session is made under one.
type Tenure struct {
	Game, Session string
	Epoch         uint64
}

// Books is what the database holds for a session.
type Books = progress.Books

// fence fails unless the tenure stands, and returns the stamp of the session's
// latest commit. It locks the session's row, so no epoch advances before tx ends.
func (t Tenure) fence(ctx context.Context, tx querier) (stamp uint64, err error) {
	stamps, err := collect(ctx, tx, only[uint64], `UPDATE sessions SET stamp = stamp WHERE id = $1 AND epoch = $2 AND ended_ms = 0 RETURNING stamp`, t.Session, t.Epoch)
	if err != nil {
		return 0, err
	} else if len(stamps) > 0 {
		return stamps[0], nil
	}
	found, err := collect(ctx, tx, (*Session).fields, selectSessions+`id = $1`, t.Session)
	switch {
	case err != nil:
		return 0, err
	case len(found) == 0:
		return 0, ErrUnknown
	case found[0].Ended:
		return 0, ErrEnded
	}
	return 0, ErrFenced
}

// lease returns the progress of those players whom no other live session holds,
// and asks the holders of the rest to let go. A lease is never taken from a
// session that can still commit: what it has not saved may be half of a trade.
func (db *DB) lease(ctx context.Context, t Tenure, players []string) (rows map[string]string, err error) {
	rows = map[string]string{}
	return rows, db.transact(ctx, func(tx querier) error {
		if _, err := t.fence(ctx, tx); err != nil {
			return err
		}
		for _, player := range slices.Sorted(slices.Values(players)) { // one order of locking, so no deadlock
			data, err := collect(ctx, tx, only[string], `INSERT INTO progress (game, player, data, session) VALUES ($1, $2, '', $3)
				ON CONFLICT (game, player) DO UPDATE SET session = $3, wanted_ms = 0
				WHERE progress.session = $3 OR NOT EXISTS (SELECT 1 FROM sessions WHERE id = progress.session AND ended_ms = 0)
				RETURNING data`, t.Game, player, t.Session)
			switch {
			case err != nil:
			case len(data) == 0:
				_, err = exec(ctx, tx, `UPDATE progress SET wanted_ms = $3 WHERE game = $1 AND player = $2 AND wanted_ms = 0`, t.Game, player, db.now().UnixMilli())
			default:
				rows[player] = data[0]
				_, err = exec(ctx, tx, `UPDATE purchases SET state = 'pending' WHERE game = $1 AND player = $2 AND state = 'failed'`, t.Game, player)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// release gives up a lease on progress that never entered the world.
func (db *DB) release(ctx context.Context, t Tenure, player string) error {
	return db.transact(ctx, func(tx querier) error {
		_, err := t.fence(ctx, tx)
		if err == nil {
			_, err = exec(ctx, tx, `UPDATE progress SET session = '', wanted_ms = 0 WHERE game = $1 AND player = $2 AND session = $3`, t.Game, player, t.Session)
		}
		return err
	})
}

// endDeserted ends the session that holds a player's progress, if it has long ignored the request for it.
func (db *DB) endDeserted(ctx context.Context, t Tenure, player string) (bool, error) {
	now := db.now()
	return exec(ctx, db.sql, `UPDATE sessions SET ended_ms = $3 WHERE ended_ms = 0 AND id <> $5 AND id IN
		(SELECT session FROM progress WHERE game = $1 AND player = $2 AND wanted_ms BETWEEN 1 AND $4)`,
		t.Game, player, now.UnixMilli(), now.Add(-desertedAfter).UnixMilli(), t.Session)
}

// wanted returns the players whose progress another session waits for.
func (db *DB) wanted(ctx context.Context, session string) ([]string, error) {
	return collect(ctx, db.sql, only[string], `SELECT player FROM progress WHERE session = $1 AND wanted_ms <> 0`, session)
}

// Books returns what a restored session must be squared with. Call it once the epoch is won.
func (db *DB) Books(ctx context.Context, session string) (Books, error) {
	books := Books{Rows: map[string]string{}}
	if err := db.sql.QueryRowContext(ctx, `SELECT stamp FROM sessions WHERE id = $1`, session).Scan(&books.Stamp); err != nil {
		return books, err
	}
	rows, err := collect(ctx, db.sql, func(r *progress.Row) []any { return []any{&r.Player, &r.Data} },
		`SELECT player, data FROM progress WHERE session = $1`, session)
	for _, row := range rows {
		books.Rows[row.Player] = row.Data
	}
	if err == nil {
		books.Departed, err = db.departed(ctx, session)
	}
	return books, err
}

// Progress returns the JSON of a player's progress as it was last committed, or [ErrUnknown].
func (db *DB) Progress(ctx context.Context, game, player string) (string, error) {
	return first(collect(ctx, db.sql, only[string], `SELECT data FROM progress WHERE game = $1 AND player = $2 AND data <> ''`, game, player))
}

func first[T any](rows []T, err error) (none T, _ error) {
	if err != nil {
		return none, err
	} else if len(rows) == 0 {
		return none, ErrUnknown
	}
	return rows[0], nil
}
