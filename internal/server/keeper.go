package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/netio"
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
	// last says that the match is over. It has an image only if the game ended it.
	last bool
}

// keeper writes one room's cuts, off the tick.
type keeper struct {
	*loop
	room    *room
	log     *slog.Logger
	writer  *checkpoint.Writer
	encoded []byte
	begun   bool // the database knows the session
	failing bool
	warned  bool
}

func (l *loop) keep(r *room) {
	defer close(r.kept)
	k := keeper{loop: l, room: r, log: l.log.With("session", r.spec.ID), writer: checkpoint.NewWriter(l.checkpoints, r.spec.ID, r.epoch), begun: r.epoch > 1}
	k.writer.Log, k.writer.FullEvery = k.log, time.Duration(l.recovery.FullCheckpointEvery)
	for first := true; ; first = false {
		c, more := <-r.cuts
		if !more {
			return
		} else if c.last {
			k.finish(c)
			return
		}
		k.write(c)
		err := k.commit(c)
		if first {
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
}

func (k *keeper) write(c cut) {
	ctx, cancel := context.WithTimeout(k.life, storeTime)
	defer cancel()
	began := netio.Now()
	k.encoded = c.image.Encode(k.encoded[:0])
	if fields := c.image.NonFinite(); len(fields) > 0 && !k.warned {
		k.warned = true
		k.log.Error("fields hold NaN or infinity; checkpoints get zero", "fields", fields)
	}
	size, err := k.writer.Write(ctx, time.Now(), k.encoded)
	k.writeTime.Update((netio.Now() - began).Seconds())
	switch {
	case err != nil && !k.failing:
		k.log.Error("cannot write a checkpoint; the match goes on, and earlier ones stand", "error", err)
	case err == nil && k.failing:
		k.log.Info("checkpoints are being written again")
	}
	if k.failing = err != nil; k.failing {
		k.writeFailures.Inc()
		return
	}
	k.bytesWritten.Add(size)
	k.room.savedAt.Store(int64(c.at))
}

func (k *keeper) commit(c cut) (err error) {
	ctx, cancel := context.WithTimeout(k.life, databaseTime)
	defer cancel()
	if !k.begun {
		_, err = k.db.Begin(ctx, k.room.spec.ID, k.self.ID, control.Encode(k.room.spec))
		k.begun = err == nil
	}
	if c.commit != nil {
		return c.commit(ctx)
	}
	return err
}

// finish records the end of a match. While the database cannot, a checkpoint of the ended world keeps it from being restored.
func (k *keeper) finish(c cut) {
	err := k.persist(func(ctx context.Context) error {
		err := k.commit(c)
		if err == nil || errors.Is(err, durable.ErrEnded) {
			err = fleet.Discard(ctx, k.db, k.checkpoints, fleet.Claim{Spec: k.room.spec, Epoch: k.room.epoch})
		}
		if err != nil && !isLost(err) && c.image != nil {
			if k.write(c); !k.failing {
				c.image = nil
			}
		}
		return err
	})
	if err != nil {
		k.log.Error("the end of a match was not recorded", "error", err)
	}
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
