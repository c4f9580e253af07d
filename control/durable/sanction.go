package durable

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/systems/progress"
)

// MaxReason is the most bytes of a sanction's reason that are kept.
const MaxReason = 256

// Sanction is a player's ban or mute. It replaces any earlier one of its kind, so one that has ended lifts that.
type Sanction struct {
	// Kind is [moderation.KindBan] or [moderation.KindMute].
	Kind   string    `json:"-"`
	Player string    `json:"playerId"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	// Until is zero if it has no end.
	Until time.Time `json:"until,omitzero"`
}

// NewSanction returns one that starts now, and lasts for a time or [moderation.Forever].
func NewSanction(kind, player, reason string, length time.Duration) Sanction {
	// PostgreSQL takes neither bad UTF-8 nor NUL.
	reason = strings.ToValidUTF8(strings.ReplaceAll(reason[:min(len(reason), MaxReason)], "\x00", ""), "")
	s := Sanction{Kind: kind, Player: player, Reason: reason, Since: time.Now().UTC().Truncate(time.Millisecond)}
	if length != moderation.Forever {
		s.Until = s.Since.Add(length).Truncate(time.Millisecond)
	}
	return s
}

// Left returns how long it has to run: zero once it has ended, and [moderation.Forever] if it has no end.
func (s Sanction) Left(now time.Time) time.Duration {
	switch {
	case s.Until.IsZero():
		return moderation.Forever
	case s.Until.Equal(s.Since): // lifted, whatever this machine's clock says
		return 0
	}
	return max(s.Until.Sub(now), 0)
}

// store takes the next revision under a row's lock, so revisions commit in order and no reader skips one.
// With late it leaves a sanction that was made after this one.
func (s Sanction) store(ctx context.Context, tx querier, late bool) error {
	var until int64
	if !s.Until.IsZero() {
		until = s.Until.UnixMilli()
	}
	revision, err := first(collect(ctx, tx, only[int64], `UPDATE sanction_revision SET latest = latest + 1 RETURNING latest`))
	if err != nil {
		return err
	}
	query := `INSERT INTO sanctions (kind, player, reason, since_ms, until_ms, revision) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (kind, player) DO UPDATE SET reason = $3, since_ms = $4, until_ms = $5, revision = $6`
	if late {
		query += ` WHERE sanctions.since_ms <= $4`
	}
	_, err = exec(ctx, tx, query, s.Kind, s.Player, s.Reason, s.Since.UnixMilli(), until, revision)
	return err
}

// savedSanction is one in a world's outbox.
type savedSanction struct {
	Kind string `json:"kind"`
	Sanction
}

// Entry returns the message, named [moderation.Sanctioned], by which a world keeps a sanction until its next commit.
func (s Sanction) Entry() progress.Entry {
	text, _ := json.Marshal(savedSanction{s.Kind, s}) // no length takes a time past the year 9999
	return progress.Entry{Key: s.Kind + " " + rand.Text(), Value: text}
}

func sanctionOf(e progress.Entry) (_ Sanction, ok bool) {
	var saved savedSanction
	ok = e.Kind == moderation.Sanctioned && json.Unmarshal(e.Value, &saved) == nil
	saved.Sanction.Kind = saved.Kind
	return saved.Sanction, ok
}

type sanctionRow struct {
	Sanction
	since, until, revision int64
}

func (r *sanctionRow) fields() []any {
	return []any{&r.Kind, &r.Player, &r.Reason, &r.since, &r.until, &r.revision}
}

// sanctionsAfter returns the next batch of those that have changed since a revision.
func (db *DB) sanctionsAfter(ctx context.Context, revision int64) ([]sanctionRow, error) {
	rows, err := collect(ctx, db.sql, (*sanctionRow).fields,
		`SELECT kind, player, reason, since_ms, until_ms, revision FROM sanctions WHERE revision > $1 ORDER BY revision LIMIT $2`, revision, batch)
	for i := range rows {
		r := &rows[i]
		if r.Since = time.UnixMilli(r.since).UTC(); r.until != 0 {
			r.Until = time.UnixMilli(r.until).UTC()
		}
	}
	return rows, err
}
