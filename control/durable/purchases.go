package durable

import (
	"context"
	"errors"

	"github.com/tickwire/tickwire/systems/progress"
)

// ErrConflict means that a receipt's id is already stored with other content.
var ErrConflict = errors.New("the receipt is already stored for another player, item or quantity")

// Purchase is a stored order, and what has become of it.
type Purchase struct {
	progress.Order
	State progress.State `json:"state"`
	// Reason is why the game refused it, or failed.
	Reason string `json:"reason,omitempty"`
}

const selectPurchases = `SELECT receipt, purchases.player, item, quantity, state, reason FROM purchases `

func (p *Purchase) fields() []any {
	return []any{&p.Receipt, &p.Player, &p.Item, &p.Quantity, &p.State, &p.Reason}
}

// Buy stores an order for its player's session to grant, and reports whether it is new. It may be repeated.
func (db *DB) Buy(ctx context.Context, game string, order progress.Order) (stored Purchase, isNew bool, err error) {
	isNew, err = exec(ctx, db.sql, `INSERT INTO purchases (game, receipt, player, item, quantity, stored_us) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		game, order.Receipt, order.Player, order.Item, order.Quantity, db.now().UnixMicro())
	if isNew || err != nil {
		return Purchase{Order: order, State: progress.Pending}, isNew, err
	}
	if stored, err = db.Purchase(ctx, game, order.Receipt); err == nil && stored.Order != order {
		err = ErrConflict
	}
	return stored, false, err
}

// Purchase returns a stored purchase, or [ErrUnknown].
func (db *DB) Purchase(ctx context.Context, game, receipt string) (Purchase, error) {
	return first(collect(ctx, db.sql, (*Purchase).fields, selectPurchases+`WHERE game = $1 AND receipt = $2`, game, receipt))
}

// pending returns the oldest purchases that wait for a session's players, but for those who are away.
func (db *DB) pending(ctx context.Context, session string, away []string) ([]Purchase, error) {
	args := params{session, progress.MaxReceipts}
	query := selectPurchases + `JOIN progress ON progress.game = purchases.game AND progress.player = purchases.player WHERE session = $1 AND state = 'pending'`
	if len(away) > 0 {
		query += ` AND progress.player NOT IN ` + list(&args, away[:min(len(away), batch)]...)
	}
	return collect(ctx, db.sql, (*Purchase).fields, query+` ORDER BY stored_us, receipt LIMIT $2`, args...)
}
