package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/session"
)

// spareTime is the most that a spare adds to a commit.
const spareTime = time.Second

// spare puts an image that the store has not taken in the database, ahead of the commit of the same cut.
// Otherwise a crash would take the world back and not the progress. Nil removes an earlier one.
func (k *keeper) spare(image []byte) {
	if len(image) > durable.MaxSpare || image == nil && !k.spared {
		return
	}
	ctx, cancel := context.WithTimeout(k.life, spareTime)
	defer cancel()
	err := k.db.KeepSpare(ctx, k.room.spec.ID, k.room.epoch, image) // if it fails, purchases still go on
	k.spared = image != nil || err != nil
}

// offerImages is [checkpoint.Restore], with a session's spare in its place by age.
func (l *loop) offerImages(ctx context.Context, id string, try func(image []byte) error) error {
	spare, err := l.db.Spare(ctx, id)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoDatabase, err)
	}
	spareTaken, unusable := session.Taken(spare)
	err = checkpoint.Restore(ctx, l.checkpoints, id, l.log, func(image []byte) error {
		if taken, _ := session.Taken(image); unusable == nil && spareTaken > taken {
			if unusable = try(spare); unusable == nil {
				return nil
			}
		}
		return try(image)
	})
	if errors.Is(err, checkpoint.ErrNone) && unusable == nil && try(spare) == nil {
		return nil
	}
	return err
}
