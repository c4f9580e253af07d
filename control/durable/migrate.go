package durable

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock numbers PostgreSQL's advisory lock: "tickwire" in ASCII.
const migrationLock = 0x7469636b77697265

// migratePostgres takes turns with other processes. Goose's own lock does not
// cover its first look at the version, and is polled only every few seconds.
func migratePostgres(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	if _, err = conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err == nil {
		err = migrate(ctx, db, goose.DialectPostgres)
		_, unlocked := conn.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, migrationLock)
		err = errors.Join(err, unlocked)
	}
	return errors.Join(err, conn.Close())
}

// migrateSQLite takes turns with other processes by a lock file. That also
// covers the switch to WAL, which does not wait for a busy database.
func migrateSQLite(ctx context.Context, db *sql.DB, path string) error {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(migrate(ctx, db, goose.DialectSQLite3), lock.Unlock())
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithTableName("tickwire_schema"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}
