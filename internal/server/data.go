package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/ecs"
)

// What a data directory holds.
const (
	DatabaseFile   = "tickwire.db"
	CheckpointsDir = "checkpoints"
	secretFile     = "server.secret"
	// lockFile's time of modification is when a server last ran.
	lockFile = "lock"
)

const (
	// lockTime lets a process that was killed a moment ago finish dying.
	lockTime   = 2 * time.Second
	markPeriod = 5 * time.Second
)

// DefaultData returns the data directory of a server that is given none.
func DefaultData(game *ecs.Game) string {
	return filepath.Join("tickwire-data", url.PathEscape(game.Name()))
}

// LockData creates a data directory if need be, makes it private to the user, and keeps other processes out until the lock is closed.
func LockData(dir string) (io.Closer, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTime)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("data: %s is in use by another process; stop that one, or give this one another --data", dir)
	} else if err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	return lock, nil
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	switch info, err := os.Stat(dir); {
	case err != nil || info.Mode().Perm()&0o077 == 0:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return fmt.Errorf("%s is shared by all users; name a directory of the server's own", dir)
	}
	if err := os.Chmod(dir, 0o700); err != nil { //nolint:gosec // a directory needs its x bit
		return fmt.Errorf("other users can open it, and it cannot be made private: %w", err)
	}
	return nil
}

// dataDir is the directory of a server that stands alone.
type dataDir struct {
	path    string
	secret  control.Secret
	lastRun time.Time
}

// openData locks the data directory, or a temporary one if none is set, and puts in it the stores that have no other place.
func (p *Process) openData() (data dataDir, err error) {
	c := &p.config
	if data.path = c.Data; data.path == "" {
		if data.path, err = os.MkdirTemp("", "tickwire"); err != nil {
			return data, fmt.Errorf("data: %w", err)
		}
		p.held = append(p.held, closerFunc(func() { _ = os.RemoveAll(data.path) }))
	}
	lock, err := LockData(data.path)
	if err != nil {
		return data, err
	}
	p.held = append(p.held, lock)
	if info, err := os.Stat(filepath.Join(data.path, lockFile)); err == nil {
		data.lastRun = info.ModTime()
	}
	c.Database, c.Checkpoints = cmp.Or(c.Database, filepath.Join(data.path, DatabaseFile)), cmp.Or(c.Checkpoints, filepath.Join(data.path, CheckpointsDir))
	if data.secret, err = control.EnsureSecret(filepath.Join(data.path, secretFile), control.NewSecret()); err != nil {
		return data, fmt.Errorf("data: %w", err)
	}
	return data, nil
}

// holder starts the name of each run on this directory, so that servers which share a database bring back only their own sessions.
func (d dataDir) holder() string {
	return fleet.Standalone + d.secret.Derive("holder").Hex()[:12] + "-"
}

// mark notes that a server is running, until ctx ends. Unlike a checkpoint, that works on a full disk.
func (d dataDir) mark(ctx context.Context) {
	for sleep(ctx, markPeriod) {
		_ = os.Chtimes(filepath.Join(d.path, lockFile), time.Time{}, time.Now()) // checkpoints have times too
	}
}

func (p *Process) openDatabase() (err error) {
	if p.config.Database == "" {
		return errors.New(`database is not set; a cluster's roles share one, such as "postgres://tickwire@10.0.0.2/tickwire"`)
	}
	if p.db, err = durable.Open(p.lifetime(), p.config.Database); err == nil {
		p.held = append(p.held, p.db)
	}
	return err
}

func (p *Process) openStores() (err error) {
	if err = p.openDatabase(); err != nil {
		return err
	}
	if p.config.Checkpoints == "" {
		return errors.New(`checkpoints is not set; a region's game servers share a store, such as "s3://bucket/checkpoints" or a directory that all can reach`)
	}
	if p.checkpoints, err = checkpoint.Open(p.lifetime(), p.config.Checkpoints); err != nil {
		return fmt.Errorf("checkpoints: %w", err)
	}
	return nil
}
