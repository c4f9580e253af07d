package server

import (
	"context"
	"errors"
	"time"

	"github.com/tickwire/tickwire/control/fleet"
)

const (
	// A standby takes over after this many looks, plus two replications, without a frame.
	// Looks are counted, and not time, so that a pause of its own is no silence.
	lookPeriod, fuseLooks = 25 * time.Millisecond, 8
	// staleTime is the age past which a standby leaves a session to the fleet:
	// its primary may have replaced it, which takes [fleet.StreamTime], and played on.
	staleTime = 2 * time.Second
)

// Follow implements [fleet.Successor].
func (l *loop) Follow(ctx context.Context, s *fleet.Stream) {
	refusal := l.agent.Reserve(ctx, s.Spec)
	if s.Answer(ctx, refusal); refusal != nil {
		return
	}
	defer l.agent.Release(s.Spec.ID)
	// The reader waits while a frame is in use, since the next overwrites it.
	frames, used, done := make(chan fleet.Frame), make(chan struct{}, 1), make(chan struct{})
	defer close(done)
	var broken error
	go func() {
		defer close(frames)
		for {
			var frame fleet.Frame
			if frame, broken = s.Receive(context.WithoutCancel(ctx)); broken != nil {
				return
			}
			select {
			case frames <- frame:
			case <-done:
				return
			}
			select {
			case <-used:
			case <-done:
				return
			}
		}
	}()

	looks := time.NewTicker(lookPeriod)
	defer looks.Stop()
	fuse := fuseLooks + int(2*time.Second/time.Duration(l.game.Rates().Replicate)/lookPeriod)
	var latest fleet.Frame
	for silence := 0; ctx.Err() == nil && l.draining.Err() == nil && silence < fuse+int(fleet.StreamTime/lookPeriod); {
		select {
		case frame, open := <-frames:
			switch {
			case !open:
				if !errors.Is(broken, fleet.ErrDismissed) {
					l.takeOver(ctx, s.Claim, latest)
				}
				return
			case frame.Frozen:
				s.Answer(ctx, l.succeed(s.Claim, frame, fleet.Tenure{}, byMigration))
				return
			}
			latest.Taken, latest.Image, silence = frame.Taken, append(latest.Image[:0], frame.Image...), 0
			used <- struct{}{}
			s.Answer(ctx, nil)
		case <-looks.C:
			if silence++; silence >= fuse && l.takeOver(ctx, s.Claim, latest) {
				return
			}
		}
	}
}

// takeOver is a standby's answer to silence. It reports whether there is nothing more to follow.
func (l *loop) takeOver(ctx context.Context, c fleet.Claim, latest fleet.Frame) (settled bool) {
	if !c.Standby || time.Since(latest.Taken) > staleTime {
		return false
	}
	// While the database is down nobody can win, and the primary may yet be heard again.
	ctx, cancel := context.WithTimeout(ctx, doubtTime)
	defer cancel()
	if row, err := l.stands(ctx, c); err != nil {
		return errors.Is(err, fleet.ErrSettled)
	} else if l.doom(row) != nil {
		return true // the fleet has it wound up
	}
	if err := l.succeed(c, latest, fleet.Tenure{Saved: latest.Taken, Restored: time.Now()}, byStandby); err != nil {
		l.log.Warn("a standby did not take over", "session", c.Spec.ID, "cause", err)
	}
	return true
}

func (l *loop) succeed(c fleet.Claim, frame fleet.Frame, tenure fleet.Tenure, series string) error {
	s, err := l.revive(c, frame.Image)
	if err != nil {
		return err
	}
	return l.win(c, s, tenure, series)
}
