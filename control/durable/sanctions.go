package durable

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// SanctionPeriod is how often a process reads the others' sanctions.
	SanctionPeriod = time.Second
	sanctionTime   = 5 * time.Second
	maxUnstored    = 10_000
)

type sanctionKey struct{ kind, player string }

func (s Sanction) key() sanctionKey { return sanctionKey{s.Kind, s.Player} }

// Sanctions is a process's copy of all bans and mutes. So a join asks no database, and
// what is known still holds while that is down. It is safe for concurrent use.
type Sanctions struct {
	db      *DB
	log     *slog.Logger
	queued  chan struct{}
	changes atomic.Uint64

	// turn is held while the database is used, so that writes keep their order. It guards revision.
	turn     chan struct{}
	revision int64

	mu               sync.RWMutex
	stored, unstored map[sanctionKey]Sanction
}

// Sanctions reads every sanction in force. [Sanctions.Run] keeps them up to date.
func (db *DB) Sanctions(ctx context.Context, log *slog.Logger) (*Sanctions, error) {
	s := &Sanctions{
		db: db, log: log, queued: make(chan struct{}, 1), turn: make(chan struct{}, 1),
		stored: map[sanctionKey]Sanction{}, unstored: map[sanctionKey]Sanction{},
	}
	return s, s.read(ctx)
}

// Find returns a player's ban or mute, if one is in force.
func (s *Sanctions) Find(kind, player string) (Sanction, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	found, ok := s.unstored[sanctionKey{kind, player}]
	if !ok {
		found, ok = s.stored[sanctionKey{kind, player}]
	}
	return found, ok && found.Left(s.db.now()) > 0
}

// List returns the stored sanctions of a kind that are in force, by player.
func (s *Sanctions) List(kind string) []Sanction {
	s.mu.RLock()
	all, now := slices.AppendSeq([]Sanction{}, maps.Values(s.stored)), s.db.now()
	s.mu.RUnlock()
	all = slices.DeleteFunc(all, func(one Sanction) bool { return one.Kind != kind || one.Left(now) == 0 })
	slices.SortFunc(all, func(a, b Sanction) int { return cmp.Compare(a.Player, b.Player) })
	return all
}

// Changes rises whenever a sanction is set or lifted.
func (s *Sanctions) Changes() uint64 { return s.changes.Load() }

// Queue puts a sanction in force in this process, and has it stored as soon as the
// database answers. It never waits, and returns false if too many are queued.
func (s *Sanctions) Queue(one Sanction) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unstored) >= maxUnstored {
		return false
	}
	s.unstored[one.key()] = one
	s.changes.Add(1)
	select {
	case s.queued <- struct{}{}:
	default:
	}
	return true
}

// Sync stores what is queued and then the given sanctions, and reads what other processes have stored.
func (s *Sanctions) Sync(ctx context.Context, more ...Sanction) error {
	ctx, cancel := context.WithTimeout(ctx, sanctionTime)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s.mu.RLock()
	queued := slices.Collect(maps.Values(s.unstored))
	s.mu.RUnlock()
	for _, one := range append(queued, more...) {
		if err := s.db.transact(ctx, func(tx querier) error { return one.store(ctx, tx, false) }); err != nil {
			return err
		}
		s.learn(one)
	}
	return s.read(ctx)
}

func (s *Sanctions) read(ctx context.Context) error {
	for {
		rows, err := s.db.sanctionsAfter(ctx, s.revision)
		for _, row := range rows {
			s.learn(row.Sanction)
			s.revision = row.revision
		}
		if len(rows) < batch {
			return err
		}
	}
}

// learn takes in a sanction that the database holds.
func (s *Sanctions) learn(one Sanction) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stored[one.key()] = one; one.Left(s.db.now()) == 0 {
		delete(s.stored, one.key())
	}
	if s.unstored[one.key()] == one {
		delete(s.unstored, one.key())
	}
	s.changes.Add(1)
}

// Run syncs every [SanctionPeriod], and whenever a sanction is queued, until ctx ends.
func (s *Sanctions) Run(ctx context.Context) {
	for beat, failing := time.Tick(SanctionPeriod), false; ; {
		select {
		case <-ctx.Done():
			return
		case <-beat:
		case <-s.queued:
		}
		err := s.Sync(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("cannot sync bans and mutes; those already known stay in force", "err", err)
		}
		failing = err != nil
	}
}

// Close makes a last attempt to store what is queued.
func (s *Sanctions) Close() error {
	s.mu.RLock()
	queued := len(s.unstored)
	s.mu.RUnlock()
	if queued == 0 {
		return nil
	}
	if err := s.Sync(context.Background()); err != nil {
		s.log.Warn("the database did not take some bans or mutes; they are left in their sessions' checkpoints", "count", queued, "err", err)
	}
	return nil
}
