package server

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

// startTime is how long a restarted server keeps its door shut for its sessions to come back.
const startTime = 3 * time.Second

var (
	errNoDatabase = errors.New("the database does not answer")
	errUnreadable = errors.New("this build cannot restore the session's checkpoints")
)

// Restore implements [fleet.Successor].
func (l *loop) Restore(ctx context.Context, c fleet.Claim) error {
	if err := l.agent.Reserve(ctx, c.Spec); err != nil {
		return err
	}
	defer l.agent.Release(c.Spec.ID)
	return l.restore(ctx, c)
}

// restore brings a session that has a slot back from its newest checkpoint that works.
func (l *loop) restore(ctx context.Context, c fleet.Claim) error {
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	row, err := l.stands(ctx, c)
	if err != nil {
		return err
	}
	var (
		s       *session.Session
		remains *ecs.World
		saved   time.Duration
		refusal error
	)
	doom := l.doom(row)
	attempt := sync.OnceValue(func() error { return l.db.Attempt(ctx, c.Spec.ID) })
	err = l.offerImages(ctx, c.Spec.ID, func(image []byte) error {
		if doom == nil {
			if attempt() != nil {
				return nil
			}
			if s, refusal = l.revive(c, image); errors.Is(refusal, errStopped) {
				return nil
			} else if !errors.Is(refusal, session.ErrEnded) {
				saved, _ = session.Taken(image) // fails only with the refusal
				return refusal
			}
			doom = refusal
		}
		remains, refusal = session.WorldOf(l.game, image)
		return refusal
	})
	switch none := errors.Is(err, checkpoint.ErrNone); {
	case s != nil:
		return l.win(c, s, fleet.Tenure{Saved: time.Unix(0, int64(saved)), Restored: time.Now()}, byCheckpoint)
	case remains != nil:
		return l.windUp(c, remains, doom)
	case none && refusal != nil && doom == nil:
		return fmt.Errorf("%w: %w", errUnreadable, refusal)
	case none:
		return l.giveUp(c, err)
	case err != nil || refusal != nil:
		return errors.Join(err, refusal)
	}
	return fmt.Errorf("%w: %w", errNoDatabase, attempt())
}

// stands returns a session's row, if it is still at a claim's epoch.
func (l *loop) stands(ctx context.Context, c fleet.Claim) (durable.Session, error) {
	row, err := l.db.Session(ctx, c.Spec.ID)
	if errors.Is(err, durable.ErrUnknown) || err == nil && (row.Ended || row.Epoch != c.Epoch) {
		return row, fleet.ErrSettled
	} else if err != nil {
		return row, fmt.Errorf("%w: %w", errNoDatabase, err)
	}
	return row, nil
}

// revive makes a session of an image, and holds it.
func (l *loop) revive(c fleet.Claim, image []byte) (s *session.Session, refusal error) {
	if err := l.do(func(now time.Duration) {
		if s, refusal = l.host.Restore(now, c.Spec.ID, l.game, image); s != nil {
			s.Hold(true)
		}
	}); err != nil {
		return nil, err
	}
	return s, refusal
}

// advance takes a session's next epoch. It waits for a clear answer, since a write whose reply is lost may have won.
func (l *loop) advance(c fleet.Claim, unplanned bool) (row durable.Session, err error) {
	err = l.persist(func(ctx context.Context) (err error) {
		row, err = l.db.Advance(ctx, c.Spec.ID, c.Epoch, l.self.ID, unplanned)
		return err
	})
	return row, err
}

// win lets a held session play if this process gets its next epoch, and abandons it otherwise.
func (l *loop) win(c fleet.Claim, s *session.Session, tenure fleet.Tenure, series string) error {
	row, err := l.advance(c, series == byStandby) // a restore from a checkpoint has been counted
	var books durable.Books
	if err == nil {
		books, err = l.books(c.Spec.ID)
	}
	if err != nil {
		_ = l.do(func(now time.Duration) { s.Abandon(now, false) }) // a loop that has stopped sends nothing either
		return &control.Error{Kind: fleet.ErrSettled, Cause: err.Error()}
	}
	tenure.Epoch = row.Epoch
	if err = l.do(func(now time.Duration) {
		if series == byCheckpoint && !c.Recent && time.Since(tenure.Saved) > session.HoldTime {
			for _, player := range s.Census().Seated {
				s.Evict(now, player, now)
			}
		}
		l.adopt(s, c.Spec, row.Epoch, books)
	}); err != nil {
		return err
	}
	l.agent.Serve(l.life, c.Spec, tenure)
	l.metrics.GetOrCreateCounter(series).Inc()
	_, by, _ := strings.Cut(strings.TrimSuffix(series, `"}`), `"`)
	s.Log().Info("session taken over", "by", by, "epoch", row.Epoch)
	return nil
}

// insist restores a session that has a slot, trying for as long as its seats are held.
func (l *loop) insist(c fleet.Claim) {
	defer l.agent.Release(c.Spec.ID)
	for began, first := time.Now(), true; ; first = false {
		err := l.restore(l.life, c)
		select {
		case <-l.stopped:
			return
		default:
		}
		switch {
		case err == nil || errors.Is(err, fleet.ErrSettled):
			return
		case errors.Is(err, errUnreadable):
			l.log.Error("a session is left as it is, for a build that can restore it", "session", c.Spec.ID, "error", err)
			_ = control.Withdraw(l.life, l.registry, c.Spec.Session, c.Epoch) // otherwise it lapses
			return
		case time.Since(began) > session.HoldTime && !errors.Is(err, errNoDatabase):
			_ = l.giveUp(c, err)
			return
		case first:
			l.log.Warn("cannot restore a session yet", "session", c.Spec.ID, "error", err)
		}
		sleep(l.life, retryTime)
	}
}

// fault charges a session with a failure of its own, and restores it in this process.
func (l *loop) fault(now time.Duration, r *room, what string) {
	r.Log().Error(what + "; it goes back to its checkpoint")
	l.agent.Vacate(r.spec)
	r.Abandon(now, true)
	l.drop(r)
	l.metrics.GetOrCreateCounter(forFault).Inc()
	l.keepers.Go(func() {
		_ = control.Suspend(l.life, l.registry, time.Now(), r.spec.Session, r.epoch) // a route with no heartbeat comes to say the same
		<-r.kept
		if err := l.persist(func(ctx context.Context) error { _, err := l.db.Blame(ctx, r.spec.ID); return err }); errors.Is(err, durable.ErrUnknown) {
			_ = control.Withdraw(l.life, l.registry, r.spec.Session, r.epoch) // it failed before it was ever stored
		}
		l.insist(fleet.Claim{Spec: r.spec, Epoch: r.epoch, Recent: true})
	})
}

// bringBack restores the sessions that earlier runs on a data directory left, under this build's version.
func (l *loop) bringBack(ctx context.Context, data dataDir) error {
	live, err := l.db.Live(ctx)
	var restoring sync.WaitGroup
	for _, row := range live {
		c := fleet.Claim{Epoch: row.Epoch, Recent: time.Since(data.lastRun) < session.HoldTime}
		if !strings.HasPrefix(row.Holder, data.holder()) || !control.Decode(row.Spec, &c.Spec) {
			continue
		}
		c.Spec.Version = l.self.Versions[l.game.Name()]
		if l.agent.Reserve(ctx, c.Spec) != nil {
			l.log.Warn("a stored session is of another game, or past max_sessions, and is left as it is", "session", row.ID, "game", c.Spec.Game)
			continue
		}
		_ = control.Suspend(ctx, l.registry, time.Now(), c.Spec.Session, c.Epoch) // the registry is in memory
		restoring.Go(func() { l.insist(c) })
	}
	ctx, restored := context.WithCancel(ctx)
	go func() {
		defer restored()
		restoring.Wait()
	}()
	sleep(ctx, startTime)
	return err
}
