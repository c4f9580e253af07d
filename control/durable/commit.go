package durable

import (
	"cmp"
	"context"
	"slices"

	"github.com/tickwire/tickwire/systems/leaderboard"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/systems/progress"
)

// commit is all that a session has changed up to one tick. It shares nothing that the world goes on changing.
type commit struct {
	Tenure
	stamp    uint64
	accounts []account
	receipts map[outcome][]string
	entries  []progress.Entry
	last     bool
}

type account struct {
	player, data string
	release      bool
}

type outcome struct {
	state  progress.State
	reason string
}

// newCommit copies what a ledger has just cut.
func newCommit(t Tenure, l *progress.Ledger, last bool) *commit {
	c := &commit{Tenure: t, stamp: l.Stamp, receipts: map[outcome][]string{}, last: last}
	for _, a := range l.Accounts {
		if !a.InCut || !a.Leased {
			continue
		}
		c.accounts = append(c.accounts, account{a.Player, string(a.Data), a.Releasing})
		for _, r := range a.Receipts {
			if r.Stage == progress.InCut {
				c.receipts[outcome{r.State, r.Reason}] = append(c.receipts[outcome{r.State, r.Reason}], r.ID)
			}
		}
	}
	for _, e := range l.Outbox {
		c.entries = append(c.entries, *e)
	}
	return c
}

// commit writes all of c or nothing. One that comes again, or after a later one, changes nothing.
func (db *DB) commit(ctx context.Context, c *commit) error {
	slices.SortFunc(c.accounts, func(a, b account) int { return cmp.Compare(a.player, b.player) }) // as lease locks them
	return db.transact(ctx, func(tx querier) error {
		latest, err := c.fence(ctx, tx)
		if err != nil || latest >= c.stamp {
			return err
		}
		write := func(query string, args ...any) {
			if err == nil {
				_, err = exec(ctx, tx, query, args...)
			}
		}
		for _, a := range c.accounts {
			var release string
			if a.release {
				release = `, session = '', wanted_ms = 0`
			}
			write(`UPDATE progress SET data = $4`+release+` WHERE game = $1 AND player = $2 AND session = $3`, c.Game, a.player, c.Session, a.data)
		}
		for outcome, ids := range c.receipts {
			for some := range slices.Chunk(ids, batch) {
				args := params{c.Game, string(outcome.state), outcome.reason}
				query := `UPDATE purchases SET state = $2, reason = $3 WHERE game = $1 AND state = 'pending' AND receipt IN ` + list(&args, some...)
				write(query, args...)
			}
		}
		now := db.now().UnixMilli()
		if err == nil {
			err = c.post(ctx, tx, now)
		}
		var ended int64
		if c.last {
			ended = now
		}
		write(`UPDATE sessions SET stamp = $2, ended_ms = $3 WHERE id = $1`, c.Session, c.stamp, ended)
		return err
	})
}

// post stores a commit's entries. A score or a sanction stays there as if delivered, which keeps it from counting again.
func (c *commit) post(ctx context.Context, tx querier, now int64) error {
	var scores []leaderboard.Score
	var sanctions []Sanction
	for _, e := range c.entries {
		due := now
		if e.Kind == leaderboard.Kind || e.Kind == moderation.Sanctioned {
			due = 0
		}
		isNew, err := exec(ctx, tx, `INSERT INTO outbox (session, name, game, kind, data, due_ms) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
			c.Session, e.Key, c.Game, e.Kind, string(e.Value), due)
		if err != nil {
			return err
		}
		if score, ok := scoreOf(e); ok && isNew {
			scores = append(scores, score)
		} else if sanction, ok := sanctionOf(e); ok && isNew {
			sanctions = append(sanctions, sanction)
		}
	}
	err := c.score(ctx, tx, scores)
	for i := 0; err == nil && i < len(sanctions); i++ {
		err = sanctions[i].store(ctx, tx, true)
	}
	return err
}
