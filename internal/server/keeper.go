package server

import (
	"context"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/session"
)

const (
	// storeTime bounds a call to the checkpoint store, and databaseTime one to the database.
	storeTime    = 10 * time.Second
	databaseTime = 3 * time.Second
	retryTime    = 250 * time.Millisecond
)

// cut is a session at one instant: its image, and what the database is to hold of the same instant.
type cut struct {
	at     time.Duration
	image  *session.Image
	commit func(context.Context) error // nil if there is nothing
	// last says that the match is over.
	last bool
}

// keeper takes one room's cuts to the store and then to the database, off the tick.
type keeper struct {
	*scribe
	begun  bool // the database knows the session
	spared bool // and may hold a spare of it
	// young, unless zero, is when a session that changed hands came to this process.
	young time.Duration
}

func (l *loop) keep(r *room) {
	defer close(r.kept)
	k := keeper{scribe: l.newScribe(r, r.Log()), begun: r.epoch > 1, spared: r.epoch > 1}
	if k.begun {
		k.young = time.Duration(r.savedAt.Load())
	}
	first := true
	for c := range r.cuts {
		unwritten := k.store(c.at, c.image)
		if c.last {
			k.finish(c)
			return
		}
		if c.commit != nil || unwritten == nil {
			k.spare(unwritten)
		}
		err := k.commit(l.life, c)
		if first {
			first = false
			close(r.stored)
		}
		if isLost(err) {
			l.checkSoon()
		} else if err != nil {
			sleep(l.life, retryTime)
		}
		select {
		case r.blank <- c.image:
		default: // the final checkpoint came in an image of its own
		}
	}
	k.close()
}

func (k *keeper) commit(ctx context.Context, c cut) (err error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTime)
	defer cancel()
	if !k.begun {
		_, err = k.db.Begin(ctx, k.room.spec.ID, k.self.ID, control.Encode(k.room.spec))
		if k.begun = err == nil; !k.begun && c.last {
			return err // the commit would find no session, and so not be repeated
		}
	}
	if c.commit != nil {
		err = c.commit(ctx)
	}
	if err == nil && k.young != 0 && c.at-k.young > k.youth && k.db.Stable(ctx, k.room.spec.ID, k.room.epoch) == nil {
		k.young = 0
	}
	return err
}

// finish records the end of a match. Until the database has it, the checkpoint
// of the ended world keeps it from being played again, and holds its result.
func (k *keeper) finish(c cut) {
	err := k.persist(func(ctx context.Context) error {
		err := k.commit(ctx, c)
		if err == nil || errors.Is(err, durable.ErrEnded) {
			err = k.db.End(ctx, k.room.spec.ID, k.room.epoch)
		}
		if err != nil && !isLost(err) && k.failing.Load() {
			k.store(c.at, c.image)
		}
		return err
	})
	if k.close(); err != nil {
		k.log.Error("the end of a match is left to the process that next finds its checkpoint", "error", err)
		return
	}
	k.spare(nil)
	ctx, cancel := context.WithTimeout(k.life, storeTime)
	defer cancel()
	_ = checkpoint.Remove(ctx, k.checkpoints, k.room.spec.ID) // what is left is never read
}

// isLost reports whether the database has said that a session is not, or no longer, this process's.
func isLost(err error) bool {
	return errors.Is(err, durable.ErrFenced) || errors.Is(err, durable.ErrEnded)
}

// persist repeats a call to the database until it has an answer, or the process ends.
func (l *loop) persist(call func(context.Context) error) error {
	for {
		ctx, cancel := context.WithTimeout(l.life, databaseTime)
		err := call(ctx)
		cancel()
		if err == nil || isLost(err) || errors.Is(err, durable.ErrUnknown) || !sleep(l.life, retryTime) {
			return err
		}
	}
}
