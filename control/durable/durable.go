// Package durable keeps what must outlive every process: which process may run
// each session, players' progress, purchases and the outbox. One set of queries
// runs on SQLite and on PostgreSQL. docs/progress.md gives the tables.
package durable

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
)

const (
	connectTimeout      = 5 * time.Second
	postgresConnections = 4
	// stalledMillis is how long PostgreSQL lets a transaction sit idle. A
	// process that is paused in one holds its successor up for no longer.
	stalledMillis = "1000"
)

// DB is a database. It is safe for concurrent use, also by many processes.
type DB struct {
	sql *sql.DB
	now func() time.Time
}

// Open opens a database and brings its tables up to date. The address is a
// postgres:// URL, or the path of a SQLite file, which is created if need be.
// It fails if the database does not answer. Once open, it reconnects by itself.
func Open(ctx context.Context, address string) (*DB, error) {
	open := openSQLite
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case address == "":
		return nil, errors.New("database: no address is given")
	case scheme == "postgres", scheme == "postgresql":
		open = openPostgres
	case isURL:
		return nil, fmt.Errorf("database: %s:// is not supported; give a postgres:// URL or a file's path", scheme)
	}
	db, err := open(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("database: %w", err)
	}
	return &DB{sql: db, now: time.Now}, nil
}

// Close ends the database's connections.
func (db *DB) Close() error { return db.sql.Close() }

func openPostgres(ctx context.Context, address string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["idle_in_transaction_session_timeout"] = stalledMillis
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if err := migratePostgres(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func openSQLite(ctx context.Context, path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"}, // a reader that turns writer would fail at once, whatever the timeout
		"_pragma": {"busy_timeout(5000)", "journal_mode(WAL)", "synchronous(FULL)", "cache_size(-512)"},
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	connector, err := sqlite.NewConnector(name.String())
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(preparing{connector})
	db.SetMaxOpenConns(1) // there is one writer anyway, and Go's queue is fairer than SQLite's
	if err := migrateSQLite(ctx, db, path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// createPrivate makes an empty file if there is none. One that exists is never
// opened: closing it would drop the locks that SQLite holds on it in this process.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // the operator names it
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
