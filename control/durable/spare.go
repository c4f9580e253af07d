package durable

import "context"

// MaxSpare is the most bytes in a spare.
const MaxSpare = 8 << 20

// KeepSpare stores an image of a session that the checkpoint store has not taken, so that the world is not left
// behind the commit that follows. Nil removes it. Under an older epoch it does nothing.
func (db *DB) KeepSpare(ctx context.Context, id string, epoch uint64, image []byte) error {
	_, err := exec(ctx, db.sql, `UPDATE sessions SET spare = $3 WHERE id = $1 AND epoch = $2`, id, epoch, image)
	return err
}

// Spare returns the image that [DB.KeepSpare] has stored, which is empty if there is none.
func (db *DB) Spare(ctx context.Context, id string) ([]byte, error) {
	return first(collect(ctx, db.sql, only[[]byte], `SELECT spare FROM sessions WHERE id = $1`, id))
}
