package durable

import (
	"context"
	"time"
)

// TeleportTime is how long a player can follow a teleport. It outlasts a held seat, and a client's patience.
const TeleportTime = 2 * time.Minute

// Teleport says that a player has left a session for another. Writing it is what decides the matter.
type Teleport struct {
	// Name is the key of the work that decided it, and Destination is text that says where to.
	Name, Destination string
	DecidedMillis     int64
	// Held says that the session has yet to commit the player's progress and let it go.
	Held bool
}

func (db *DB) oldestTeleport() int64 { return db.now().Add(-TeleportTime).UnixMilli() }

// Depart records that players leave a tenure's session for the session to. It may be repeated.
func (db *DB) Depart(ctx context.Context, t Tenure, players []string, to string, teleport Teleport) error {
	return db.transact(ctx, func(tx querier) error {
		_, err := t.fence(ctx, tx)
		for i := 0; err == nil && i < len(players); i++ {
			_, err = exec(ctx, tx, `INSERT INTO teleports (session, player, name, destination, decided_ms) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (session, player) DO UPDATE SET name = $3, destination = $4, decided_ms = $5`,
				t.Session, players[i], teleport.Name, teleport.Destination, db.now().UnixMilli())
			if err == nil {
				err = forgetTeleport(ctx, tx, to, players[i])
			}
		}
		return err
	})
}

// Return forgets that a player left a session, before it takes a new seat there.
func (db *DB) Return(ctx context.Context, t Tenure, player string) error {
	return db.transact(ctx, func(tx querier) error {
		if _, err := t.fence(ctx, tx); err != nil {
			return err
		}
		return forgetTeleport(ctx, tx, t.Session, player)
	})
}

// forgetTeleport keeps the name, by which the work finds that it is done if a restore runs it again.
func forgetTeleport(ctx context.Context, tx querier, session, player string) error {
	_, err := exec(ctx, tx, `UPDATE teleports SET decided_ms = 0 WHERE session = $1 AND player = $2`, session, player)
	return err
}

const selectTeleport = `SELECT name, destination, decided_ms, EXISTS (
		SELECT 1 FROM progress p JOIN sessions s ON s.id = p.session WHERE p.session = $1 AND p.player = $2 AND s.ended_ms = 0
	) FROM teleports WHERE session = $1 AND player = $2 AND `

func (t *Teleport) fields() []any { return []any{&t.Name, &t.Destination, &t.DecidedMillis, &t.Held} }

// Teleport returns where a player has lately gone from a session, or [ErrUnknown].
func (db *DB) Teleport(ctx context.Context, session, player string) (Teleport, error) {
	return first(collect(ctx, db.sql, (*Teleport).fields, selectTeleport+`decided_ms > $3`, session, player, db.oldestTeleport()))
}

// Decided returns a player's latest teleport from a session if it has this name, or else [ErrUnknown].
func (db *DB) Decided(ctx context.Context, session, player, name string) (Teleport, error) {
	return first(collect(ctx, db.sql, (*Teleport).fields, selectTeleport+`name = $3`, session, player, name))
}

// departed returns the players who have lately left a session by teleport, and have not come back.
func (db *DB) departed(ctx context.Context, session string) ([]string, error) {
	return collect(ctx, db.sql, only[string], `SELECT player FROM teleports WHERE session = $1 AND decided_ms > $2`, session, db.oldestTeleport())
}
