package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/session"
)

// Drain implements [fleet.Successor].
func (l *loop) Drain() {
	if l.draining.Err() == nil {
		l.log.Info("draining: sessions move to other game servers, or play on until one has room")
	}
	_ = l.agent.Retire(l.life, "") // cannot fail
	l.drain()
}

// escort streams a room to a second process while it wants a standby, and moves it there once this one drains.
func (l *loop) escort(ctx context.Context, r *room) {
	if !r.spec.Standby {
		select {
		case <-l.draining.Done():
		case <-ctx.Done():
		}
	}
	for failing := false; ctx.Err() == nil; sleep(ctx, retryTime) {
		err := l.stream(ctx, r)
		if r.guarded.Swap(false) {
			failing = false
			l.checkSoon() // a standby that takes over hangs up
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.Log().Warn("no second process follows this session; it plays on", "error", err)
		}
		failing = err != nil
	}
}

func (l *loop) stream(ctx context.Context, r *room) error {
	claim := fleet.Claim{Spec: r.spec, Epoch: r.epoch, Standby: r.spec.Standby}
	asking, cancel := context.WithTimeout(ctx, fleet.StreamTime)
	defer cancel()
	url, err := l.peers.Spare(asking, fleet.Vacancy{Spec: r.spec, Process: l.self.ID, Host: l.self.Host})
	if err != nil {
		return err
	}
	stream, err := l.peers.Follow(asking, url, claim)
	if err != nil {
		return err
	}
	defer stream.Close()

	image, frame := new(session.Image), fleet.Frame{}
	for sent := 1; ; sent++ {
		r.unsent <- image
		select {
		case <-r.toSend:
		case <-ctx.Done():
			return nil
		}
		frame.Taken, frame.Image = time.Now(), image.Encode(frame.Image[:0])
		if err := stream.Send(frame); err != nil {
			return err
		}
		r.guarded.Store(true)
		// The second frame carries what changed while the first, whole one was on its way, so that little is left for the pause.
		// A handover that the database could not settle would leave the session frozen.
		if sent >= 2 && l.draining.Err() != nil && l.settleable(ctx, claim) {
			return l.handOver(r, stream, image, frame.Image)
		}
	}
}

func (l *loop) settleable(ctx context.Context, c fleet.Claim) bool {
	ctx, cancel := context.WithTimeout(ctx, standbyPause)
	defer cancel()
	_, err := l.stands(ctx, c)
	return err == nil
}

// handOver freezes a session and offers it to its follower. Unless that says
// that it has won, this process tries for the same epoch, which only one can get.
func (l *loop) handOver(r *room, stream *fleet.Stream, image *session.Image, buf []byte) error {
	frozen := false
	if err := l.do(func(now time.Duration) {
		if ended, _ := r.Ended(); !ended && !r.retired && l.doubted == 0 {
			r.Freeze(now, image)
			r.moving, frozen = true, true
		}
	}); err != nil || !frozen {
		return err
	}
	failure := stream.Send(fleet.Frame{Taken: time.Now(), Frozen: true, Image: image.Encode(buf[:0])})
	if failure != nil {
		if row, err := l.advance(stream.Claim, false); err == nil {
			r.Log().Warn("a migration has failed; the session plays on here", "error", failure)
			return l.thaw(r, row.Epoch)
		} else if !isLost(err) {
			return errors.Join(failure, err)
		}
	}
	return l.do(func(now time.Duration) {
		if slices.Contains(l.rooms, r) {
			r.Log().Info("session moved")
			l.yield(now, r, durable.Session{}, forMigration)
		}
	})
}

// thaw goes on with a frozen session, at a new epoch.
func (l *loop) thaw(r *room, epoch uint64) error {
	books, err := l.books(r.spec.ID)
	if err != nil {
		return err
	}
	l.agent.Vacate(r.spec)
	if err := l.do(func(time.Duration) {
		l.drop(r)
		r.Thaw()
		l.adopt(r.Session, r.spec, epoch, books)
	}); err != nil {
		return err
	}
	l.agent.Serve(l.life, r.spec, fleet.Tenure{Epoch: epoch})
	return nil
}
