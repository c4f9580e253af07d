package durable

import (
	"context"
	"database/sql"
	"errors"
	"slices"
)

// The errors of a write for a session.
var (
	ErrFenced  = errors.New("another process holds the session")
	ErrEnded   = errors.New("the session has ended")
	ErrUnknown = errors.New("the database has no such record")
)

// Session says who may run a match. Each change of hands advances the epoch, and a write under an older one fails.
type Session struct {
	ID    string
	Epoch uint64
	// Holder names the process. It must differ between runs of one program.
	Holder string
	// Spec is text that says how to open the session again.
	Spec string
	// Restores counts the attempts to bring it back since it last proved [DB.Stable].
	Restores int
	// Faults counts the times that the game's own code failed.
	Faults int
	Ended  bool
}

const selectSessions = `SELECT id, epoch, holder, spec, restores, faults, ended_ms <> 0 FROM sessions WHERE `

func (s *Session) fields() []any {
	return []any{&s.ID, &s.Epoch, &s.Holder, &s.Spec, &s.Restores, &s.Faults, &s.Ended}
}

// Begin records a new session at epoch 1. Its holder may repeat the call.
func (db *DB) Begin(ctx context.Context, id, holder, spec string) (Session, error) {
	_, err := exec(ctx, db.sql, `INSERT INTO sessions (id, epoch, holder, spec) VALUES ($1, 1, $2, $3) ON CONFLICT DO NOTHING`, id, holder, spec)
	if err != nil {
		return Session{}, err
	}
	return db.heldBy(ctx, id, 1, holder)
}

// Advance gives a session to holder at the next epoch, if it is still at from.
// Of many who try, one wins, and may repeat the call. The rest get [ErrFenced]
// with the session as it is. restore says whether to count it in Restores.
func (db *DB) Advance(ctx context.Context, id string, from uint64, holder string, restore bool) (Session, error) {
	var restores int
	if restore {
		restores = 1
	}
	_, err := exec(ctx, db.sql, `UPDATE sessions SET epoch = epoch + 1, holder = $3, restores = restores + $4
		WHERE id = $1 AND epoch = $2 AND ended_ms = 0`, id, from, holder, restores)
	if err != nil {
		return Session{}, err
	}
	return db.heldBy(ctx, id, from+1, holder)
}

func (db *DB) heldBy(ctx context.Context, id string, epoch uint64, holder string) (Session, error) {
	s, err := db.Session(ctx, id)
	switch {
	case err != nil:
	case s.Ended:
		err = ErrEnded
	case s.Epoch != epoch, s.Holder != holder:
		err = ErrFenced
	}
	return s, err
}

// Blame counts a fault against a session, whoever holds it, and returns its faults so far.
func (db *DB) Blame(ctx context.Context, id string) (faults int, err error) {
	err = db.sql.QueryRowContext(ctx, `UPDATE sessions SET faults = faults + 1 WHERE id = $1 RETURNING faults`, id).Scan(&faults)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrUnknown
	}
	return faults, err
}

// Attempt counts a restore before it runs any of the game's code, which may take the process down.
func (db *DB) Attempt(ctx context.Context, id string) error {
	_, err := exec(ctx, db.sql, `UPDATE sessions SET restores = restores + 1 WHERE id = $1`, id)
	return err
}

// Suspect counts one more restore against a session that already has at least so many.
func (db *DB) Suspect(ctx context.Context, id string, restores int) error {
	_, err := exec(ctx, db.sql, `UPDATE sessions SET restores = restores + 1 WHERE id = $1 AND restores >= $2`, id, restores)
	return err
}

// Stable clears the restores of a session that has played for a while at this epoch.
func (db *DB) Stable(ctx context.Context, id string, epoch uint64) error {
	_, err := exec(ctx, db.sql, `UPDATE sessions SET restores = 0 WHERE id = $1 AND epoch = $2`, id, epoch)
	return err
}

// End marks a session that is at this epoch as over for good. It may be repeated.
func (db *DB) End(ctx context.Context, id string, epoch uint64) error {
	ended, err := exec(ctx, db.sql, `UPDATE sessions SET ended_ms = $3 WHERE id = $1 AND epoch = $2 AND ended_ms = 0`, id, epoch, db.now().UnixMilli())
	if ended || err != nil {
		return err
	}
	s, err := db.Session(ctx, id)
	if err == nil && !s.Ended {
		return ErrFenced
	}
	return err
}

// Session returns one session, or [ErrUnknown].
func (db *DB) Session(ctx context.Context, id string) (Session, error) {
	found, err := db.Epochs(ctx, []string{id})
	s, ok := found[id]
	if err == nil && !ok {
		err = ErrUnknown
	}
	return s, err
}

// Epochs returns those of the sessions that are known, ended or not.
func (db *DB) Epochs(ctx context.Context, ids []string) (map[string]Session, error) {
	found := make(map[string]Session, len(ids))
	for some := range slices.Chunk(ids, batch) {
		var args params
		query := selectSessions + `id IN ` + list(&args, some...)
		sessions, err := collect(ctx, db.sql, (*Session).fields, query, args...)
		if err != nil {
			return nil, err
		}
		for _, s := range sessions {
			found[s.ID] = s
		}
	}
	return found, nil
}

// Live returns every session that has not ended.
func (db *DB) Live(ctx context.Context) ([]Session, error) {
	return collect(ctx, db.sql, (*Session).fields, selectSessions+`ended_ms = 0 ORDER BY id`)
}
