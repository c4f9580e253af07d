package durable

import (
	"context"
	"database/sql/driver"
	"errors"
)

// maxPrepared bounds a connection's statements, of which some vary with the length of a list.
const maxPrepared = 64

// preparing makes SQLite connections that keep their statements, as pgx's do by
// themselves. Parsing one of the queries that sessions poll costs more than running it.
type preparing struct{ driver.Connector }

// sqliteConn is what database/sql uses of a connection, besides queries.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// preparedConn relies on each query's rows being closed before the next query, as [collect] does.
type preparedConn struct {
	sqliteConn
	statements map[string]statement
}

func (p preparing) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparedConn{conn.(sqliteConn), map[string]statement{}}, nil
}

func (c *preparedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *preparedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *preparedConn) Close() error { return errors.Join(c.forget(), c.sqliteConn.Close()) }

func (c *preparedConn) statement(query string) (statement, error) {
	if s := c.statements[query]; s != nil {
		return s, nil
	}
	if len(c.statements) == maxPrepared {
		if err := c.forget(); err != nil {
			return nil, err
		}
	}
	s, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = s.(statement)
	return c.statements[query], nil
}

func (c *preparedConn) forget() (err error) {
	for _, s := range c.statements {
		err = errors.Join(err, s.Close())
	}
	clear(c.statements)
	return err
}
