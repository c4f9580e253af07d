package durable

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	courierEvery = time.Second / 2
	couriers     = 8
	// handlerTime is how long a handler has. After claimTime, another process may try.
	handlerTime, claimTime = 20 * time.Second, 30 * time.Second
	firstRetry, lastRetry  = time.Second, 5 * time.Minute
	// Ended sessions, and the keys of their delivered entries, are kept for keepEnded.
	sweepEvery, keepEnded = time.Hour, 7 * 24 * time.Hour
)

// Handlers take a game's outbox entries, by the name of their type.
type Handlers map[string]func(ctx context.Context, key string, value []byte) error

// Handle returns the handlers of one type. An entry may come more than once, always under the same key.
func Handle[T any](handle func(ctx context.Context, key string, value T) error) Handlers {
	return Handlers{reflect.TypeFor[T]().Name(): func(ctx context.Context, key string, text []byte) error {
		var value T
		if err := json.Unmarshal(text, &value); err != nil {
			return err
		}
		return handle(ctx, key, value)
	}}
}

// Courier hands a game's outbox to its handlers. Any number may share a database.
type Courier struct {
	DB       *DB
	Game     string
	Handlers Handlers
	Logger   *slog.Logger
}

type entry struct {
	session, name, kind, data string
	attempts                  int
}

// Run delivers entries, and removes old sessions, until ctx ends.
func (c Courier) Run(ctx context.Context) {
	var swept time.Time
	trouble := outage{log: c.Logger, what: "the outbox cannot be read"}
	for ticks := time.Tick(courierEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := c.deliverDue(ctx)
		if err == nil && time.Since(swept) > sweepEvery {
			swept, err = time.Now(), c.DB.sweep(ctx)
		}
		if ctx.Err() == nil {
			trouble.note(err)
		}
	}
}

// deliverDue tries each entry that is due, and whose kind has a handler here.
func (c Courier) deliverDue(ctx context.Context) error {
	for len(c.Handlers) > 0 {
		args := params{c.Game, c.DB.now().UnixMilli(), couriers}
		query := `SELECT session, name, kind, data, attempts FROM outbox WHERE game = $1 AND due_ms BETWEEN 1 AND $2 AND kind IN ` +
			list(&args, slices.Sorted(maps.Keys(c.Handlers))...) + ` ORDER BY due_ms LIMIT $3`
		reading, cancel := context.WithTimeout(ctx, requestTime)
		due, err := collect(reading, c.DB.sql, func(e *entry) []any { return []any{&e.session, &e.name, &e.kind, &e.data, &e.attempts} }, query, args...)
		cancel()
		var group errgroup.Group
		for _, e := range due {
			group.Go(func() error { return c.deliver(ctx, e) })
		}
		if err != nil {
			return err
		}
		if err := group.Wait(); err != nil || len(due) < couriers {
			return err
		}
	}
	return nil
}

func (c Courier) deliver(ctx context.Context, e entry) error {
	ctx, cancel := context.WithTimeout(ctx, claimTime)
	defer cancel()
	const thisEntry = ` WHERE session = $1 AND name = $2 AND due_ms <> 0`
	claimed, err := exec(ctx, c.DB.sql, `UPDATE outbox SET attempts = attempts + 1, due_ms = $4`+thisEntry+` AND attempts = $3`,
		e.session, e.name, e.attempts, c.DB.now().Add(claimTime).UnixMilli())
	if !claimed {
		return err
	}
	key := e.session + "/" + e.name
	if refusal := c.call(ctx, key, e); refusal != nil {
		wait := min(firstRetry<<min(e.attempts, 16), lastRetry)
		c.Logger.Warn("an outbox handler failed", "key", key, "attempt", e.attempts+1, "retry_in", wait, "error", refusal)
		_, err = exec(ctx, c.DB.sql, `UPDATE outbox SET due_ms = $3`+thisEntry, e.session, e.name, c.DB.now().Add(wait).UnixMilli())
		return err
	}
	// The key stays, for a restored match that posts it again.
	_, err = exec(ctx, c.DB.sql, `UPDATE outbox SET due_ms = 0, data = ''`+thisEntry, e.session, e.name)
	return err
}

func (c Courier) call(ctx context.Context, key string, e entry) (err error) {
	ctx, cancel := context.WithTimeout(ctx, handlerTime)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return c.Handlers[e.kind](ctx, key, []byte(e.data))
}

func (db *DB) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := exec(ctx, db.sql, `DELETE FROM sessions WHERE ended_ms BETWEEN 1 AND $1`, db.now().Add(-keepEnded).UnixMilli())
	if err == nil {
		_, err = exec(ctx, db.sql, `DELETE FROM outbox WHERE due_ms = 0 AND NOT EXISTS (SELECT 1 FROM sessions WHERE id = outbox.session)`)
	}
	if err == nil {
		_, err = exec(ctx, db.sql, `DELETE FROM teleports WHERE decided_ms < $1 AND NOT EXISTS
			(SELECT 1 FROM sessions WHERE id = teleports.session AND ended_ms = 0)`, db.oldestTeleport())
	}
	return err
}

// outage logs the start and the end of a run of errors.
type outage struct {
	log  *slog.Logger
	what string
	on   bool
}

func (o *outage) note(err error) {
	if err != nil && !o.on {
		o.log.Warn(o.what, "error", err)
	} else if err == nil && o.on {
		o.log.Info("the database answers again")
	}
	o.on = err != nil
}
