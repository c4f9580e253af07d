package server

import (
	"context"
	"time"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

// accounts is a room's part of the database, other than its epoch. It has no clerk if the game has no durable state.
type accounts struct{ clerk *durable.Clerk }

func (l *loop) openAccounts(r *room, books durable.Books) accounts {
	return accounts{durable.NewClerk(l.db, r.World(), r.spec.ID, r.epoch, books, r.Log())}
}

// books reads what a session is squared with, once its epoch is won.
func (l *loop) books(id string) (books durable.Books, err error) {
	err = l.persist(func(ctx context.Context) (err error) {
		books, err = l.db.Books(ctx, id)
		return err
	})
	return books, err
}

// prepare is the host's [session.Config.Prepare]: a player's progress is loaded before it takes a seat.
func (l *loop) prepare(s *session.Session, player string) (ready bool, err error) {
	if !l.admits(player) {
		return false, transport.Kicked
	}
	for _, r := range l.rooms {
		if r.Session == s && !r.outside.departures.admits(player) {
			return false, nil
		}
		if r.Session == s && r.accounts.clerk != nil {
			return r.accounts.clerk.Prepare(player)
		}
	}
	return true, nil
}

func (a accounts) tick(now time.Duration) (wantsCut bool) { return a.clerk != nil && a.clerk.Tick(now) }

func (a accounts) cut(last bool) (commit func(context.Context) error) {
	if a.clerk == nil {
		return nil
	}
	return a.clerk.Cut(last)
}

// hurry has the next cut commit plain progress too.
func (a accounts) hurry() {
	if a.clerk != nil {
		a.clerk.Hurry()
	}
}

func (a accounts) close() {
	if a.clerk != nil {
		a.clerk.Close()
	}
}

// deliverOutbox has this process hand the game's outbox to its handlers, beside any others that do.
func (p *Process) deliverOutbox(game *ecs.Game) {
	p.background(durable.Courier{DB: p.db, Game: game.Name(), Handlers: p.hooks.Outbox, Logger: p.config.Logger}.Run)
}
