package durable

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
)

// batch is the most rows that one statement names.
const batch = 500

// querier is a database or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// transact commits what do wrote, or nothing if it fails.
func (db *DB) transact(ctx context.Context, do func(tx querier) error) error {
	tx, err := db.sql.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// exec runs a statement, and reports whether it changed a row.
func exec(ctx context.Context, q querier, query string, args ...any) (bool, error) {
	result, err := q.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// collect runs a query, and scans each row into the fields of a T.
func collect[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// params gathers a statement's arguments.
type params []any

// list adds values, and returns their placeholders in parentheses.
func list[T any](p *params, values ...T) string {
	marks := make([]string, len(values))
	for i, value := range values {
		*p = append(*p, value)
		marks[i] = "$" + strconv.Itoa(len(*p))
	}
	return "(" + strings.Join(marks, ",") + ")"
}

// only scans a row of one column.
func only[T any](value *T) []any { return []any{value} }
