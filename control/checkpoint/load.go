package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
)

// ErrNone reports that a session has no checkpoint that can be used.
var ErrNone = errors.New("checkpoint: the session has no usable checkpoint")

// Load returns the newest whole image of a session's highest epoch. Its errors are those of [Restore].
func Load(ctx context.Context, store Store, session string, log *slog.Logger) (image []byte, err error) {
	err = Restore(ctx, store, session, log, func(newest []byte) error {
		image = newest
		return nil
	})
	return image, err
}

// Restore offers a session's whole images to try, the newest first, until it
// accepts one, which it may keep. Each checkpoint passed over is logged. An error
// other than [ErrNone] is the store's, and a later call may succeed.
func Restore(ctx context.Context, store Store, session string, log *slog.Logger, try func(image []byte) error) error {
	l := loader{store: store, session: session, log: cmp.Or(log, slog.Default())}
	entries, err := list(ctx, store, folderOf(session))
	for err == nil && len(entries) > 0 {
		first := len(entries) - 1
		for first > 0 && entries[first].delta {
			first--
		}
		var done bool
		if done, err = l.offer(ctx, entries[first:], try); done {
			return nil
		}
		entries = entries[:first]
	}
	switch {
	case err != nil:
		return fmt.Errorf("checkpoint: cannot read: %w", err)
	case l.reason != nil:
		return fmt.Errorf("%w: %w", ErrNone, l.reason)
	}
	return ErrNone
}

type loader struct {
	store   Store
	session string
	log     *slog.Logger
	reason  error // why the first was passed over
}

// offer tries the images of a full record and its deltas, from the last back.
func (l *loader) offer(ctx context.Context, chain []entry, try func([]byte) error) (accepted bool, err error) {
	var whole [][]byte
	var decoder Decoder
	for i, e := range chain {
		record, err := l.store.Get(ctx, folderOf(l.session), e.name())
		if err == nil {
			_, err = decoder.Decode(record)
		} else if !isLost(err) {
			return false, err
		}
		if err != nil {
			l.passOver("a checkpoint is damaged; falling back to the one before", e, err, "dependents", len(chain)-i-1)
			break
		}
		whole = append(whole, record)
	}
	for len(whole) > 0 {
		if err = try(decoder.image); err == nil {
			return true, nil
		}
		whole = whole[:len(whole)-1]
		l.passOver("a checkpoint does not restore; falling back to the one before", chain[len(whole)], err)
		for _, record := range whole {
			_, _ = decoder.Decode(record) // it has been decoded once
		}
	}
	return false, nil
}

func (l *loader) passOver(message string, e entry, err error, more ...any) {
	l.log.Warn(message, append([]any{"session", l.session, "checkpoint", e.name(), "error", err}, more...)...)
	if l.reason == nil {
		l.reason = fmt.Errorf("%s: %w", e.name(), err)
	}
}

// isLost reports whether a store's error concerns one record alone.
func isLost(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrCorrupt) }
