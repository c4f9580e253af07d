package server

import (
	"context"
	"fmt"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/ecs"
)

// maxYoungDeaths bounds the restores in a row that do not outlive their youth. A fatal
// error in game code looks like a kill, so this is far more than an operator would deal.
const maxYoungDeaths = 100

// suspect is told of a session whose tick is long, as one is that fills its stack or the memory. Once
// deaths have gone on for a while, that session reaches the limit before those that die beside it.
func (l *loop) suspect(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod)
	defer cancel()
	_ = l.db.Suspect(ctx, id, maxYoungDeaths*3/4) // the next death is another chance
}

// doom returns why a session is not to play again, or nil.
func (l *loop) doom(row durable.Session) error {
	switch {
	case row.Faults > l.recovery.MaxRestores:
		return fmt.Errorf("it has failed %d times", row.Faults)
	case row.Restores >= maxYoungDeaths:
		return fmt.Errorf("its process has died within %v of each of its last %d restores", l.youth, row.Restores)
	}
	return nil
}

// windUp ends a session that is not to play again, with the progress and posts that its last checkpoint holds.
func (l *loop) windUp(c fleet.Claim, remains *ecs.World, cause error) error {
	row, err := l.advance(c, false)
	if err != nil {
		return &control.Error{Kind: fleet.ErrSettled, Cause: err.Error()}
	}
	c.Epoch = row.Epoch
	books, err := l.books(c.Spec.ID)
	if err != nil {
		return err
	}
	if clerk := durable.NewClerk(l.db, remains, c.Spec.ID, c.Epoch, books, l.log.With("session", c.Spec.ID)); clerk != nil {
		defer clerk.Close()
		if err := l.persist(clerk.Cut(true)); err != nil {
			return err
		}
	}
	return l.giveUp(c, cause)
}

// giveUp ends a session that cannot come back. The gateway then tells those who resume.
func (l *loop) giveUp(c fleet.Claim, cause error) error {
	l.log.Error("a session is not restored, and has ended", "session", c.Spec.ID, "cause", cause)
	if l.persist(func(ctx context.Context) error { return fleet.Discard(ctx, l.db, l.checkpoints, c) }) == nil {
		_ = control.Withdraw(l.life, l.registry, c.Spec.Session, c.Epoch) // otherwise it lapses
	}
	return fleet.ErrSettled
}
