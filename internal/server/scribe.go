package server

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/session"
)

// storePatience is how long a commit waits for the checkpoint of its cut, before the database takes that too.
const storePatience = time.Second

// scribe writes one room's checkpoints on a goroutine of its own, so that a store which hangs holds up no commit.
type scribe struct {
	*loop
	room   *room
	log    *slog.Logger
	writer *checkpoint.Writer

	// Of two drafts, one may be on its way to the store while the other waits.
	free, waiting chan *draft
	done          chan struct{}

	warned  bool
	failing atomic.Bool
}

type draft struct {
	at      time.Duration
	encoded []byte
	tried   chan struct{}
}

func (l *loop) newScribe(r *room, log *slog.Logger) *scribe {
	s := &scribe{
		loop: l, room: r, log: log, writer: checkpoint.NewWriter(l.checkpoints, r.spec.ID, r.epoch),
		free: make(chan *draft, 2), waiting: make(chan *draft, 1), done: make(chan struct{}),
	}
	s.writer.Log, s.writer.FullEvery = log, time.Duration(l.recovery.FullCheckpointEvery)
	s.free <- new(draft)
	s.free <- new(draft)
	go func() {
		defer close(s.done)
		for d := range s.waiting {
			s.write(d)
			tried := d.tried
			s.free <- d
			close(tried)
		}
	}()
	return s
}

// store has an image written, in place of any that still waits. Unless the store is already behind, it gives the write a moment.
// If the store has not taken the image by then, it returns the bytes, which are good until the next call.
func (s *scribe) store(at time.Duration, image *session.Image) (unwritten []byte) {
	behind := len(s.free) < cap(s.free)
	var d *draft
	select {
	case d = <-s.waiting:
	default:
		d = <-s.free
	}
	d.at, d.encoded, d.tried = at, image.Encode(d.encoded[:0]), make(chan struct{})
	if fields := image.NonFinite(); len(fields) > 0 && !s.warned {
		s.warned = true
		s.log.Error("fields hold NaN or infinity; checkpoints get zero", "fields", fields)
	}
	if s.waiting <- d; !behind {
		select {
		case <-d.tried:
			if !s.failing.Load() {
				return nil
			}
		case <-time.After(storePatience):
		}
	}
	return d.encoded
}

func (s *scribe) write(d *draft) {
	ctx, cancel := context.WithTimeout(s.life, storeTime)
	defer cancel()
	began := netio.Now()
	size, err := s.writer.Write(ctx, time.Now(), d.encoded)
	s.writeTime.Update((netio.Now() - began).Seconds())
	switch failed := s.failing.Swap(err != nil); {
	case err != nil && !failed:
		s.log.Error("cannot write a checkpoint; the match goes on, and earlier ones stand", "error", err)
	case err == nil && failed:
		s.log.Info("checkpoints are being written again")
	}
	if err != nil {
		s.writeFailures.Inc()
		return
	}
	s.bytesWritten.Add(size)
	s.room.savedAt.Store(int64(d.at))
}

// close waits for the last write, or the end of the process.
func (s *scribe) close() {
	close(s.waiting)
	select {
	case <-s.done:
	case <-s.life.Done():
	}
}
