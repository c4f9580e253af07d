package server

import (
	"context"
	"time"
)

// accounts is a room's part of the database, other than its epoch.
type accounts struct{}

func (l *loop) openAccounts(*room) *accounts { return new(accounts) }

func (*accounts) tick(time.Duration) (wantsCut bool) { return false }

func (*accounts) cut(bool) (commit func(context.Context) error) { return nil }

func (*accounts) close() {}
