package server

import (
	"context"
	"slices"
	"time"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
)

const (
	checkPeriod = time.Second
	// After a pause this long a standby may have taken over, and after the longer a fleet may have restored.
	standbyPause, fleetPause = 150 * time.Millisecond, time.Second
	// doubtTime is how long sessions wait for a database that does not answer.
	doubtTime = time.Second
	// noticeTime is how long edges are told that a session has moved.
	noticeTime = 200 * time.Millisecond
)

// mindPause holds every session if the loop has been away for long enough that they may have successors.
func (l *loop) mindPause(now time.Duration) {
	away := now - l.awake - l.budget
	l.awake = max(l.awake, now)
	switch {
	case away > fleetPause && len(l.rooms) > 0,
		away > standbyPause && l.peers != nil && slices.ContainsFunc(l.rooms, func(r *room) bool { return r.spec.Standby }):
		l.doubt(now)
		l.checkSoon()
	case l.doubted != 0 && now-l.doubted > doubtTime:
		l.log.Warn("the database has not said whether this process still holds its sessions; they go on")
		l.doubt(0)
	}
}

func (l *loop) doubt(since time.Duration) {
	l.doubted = since
	for _, r := range l.rooms {
		r.Hold(since != 0)
	}
}

func (l *loop) checkSoon() {
	select {
	case l.checkNow <- struct{}{}:
	default:
	}
}

// fence checks the sessions' epochs every second, and when asked, until ctx ends.
func (l *loop) fence(ctx context.Context) {
	checks := time.NewTicker(checkPeriod)
	defer checks.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-checks.C:
		case <-l.checkNow:
		}
		err := l.checkEpochs(ctx)
		if err != nil && ctx.Err() == nil {
			if l.checkFailures.Inc(); !failing {
				l.log.Warn("cannot reach the database; matches go on", "error", err)
			}
		}
		failing = err != nil
	}
}

func (l *loop) checkEpochs(ctx context.Context) error {
	var ids []string
	var doubted time.Duration
	if err := l.do(func(time.Duration) {
		for _, r := range l.rooms {
			ids = append(ids, r.ID())
		}
		doubted = l.doubted
	}); err != nil || len(ids) == 0 && doubted == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, checkPeriod)
	defer cancel()
	rows, err := l.db.Epochs(ctx, ids)
	if err != nil {
		return err
	}
	return l.do(func(now time.Duration) {
		for _, r := range slices.Clone(l.rooms) {
			if row := rows[r.ID()]; !r.moving && (row.Epoch > r.epoch || row.Ended && !r.retired) {
				r.Log().Warn("a session has gone on without this process, which abandons it", "epoch", r.epoch, "holder", row.Holder)
				l.yield(now, r, row, forFence)
			}
		}
		if doubted != 0 && doubted == l.doubted { // an answer from before a pause says nothing
			l.doubt(0)
		}
	})
}

// yield abandons a session that is another's, as its row says.
func (l *loop) yield(now time.Duration, r *room, row durable.Session, series string) {
	l.agent.Vacate(r.spec)
	r.Abandon(now, l.doubted == 0)
	l.drop(r)
	l.metrics.GetOrCreateCounter(series).Inc()
	if l.gate != nil {
		l.gate.Moved(now, r.spec.Handle())
	}
	l.keepers.Go(func() {
		sleep(l.life, noticeTime) // a process with no slot in use may exit
		l.agent.Release(r.spec.ID)
		if <-r.kept; row.Ended {
			_ = checkpoint.Remove(l.life, l.checkpoints, r.spec.ID) // a write may have come after the successor's own removal
		}
	})
}
