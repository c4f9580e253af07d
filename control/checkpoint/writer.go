package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"
)

// The usual time between full checkpoints, and between any two.
const (
	FullEvery  = time.Minute
	DeltaEvery = 5 * time.Second
)

// maxDeltas bounds what a restore must fetch, however often a caller writes.
const maxDeltas = 64

// Writer stores one session's checkpoints for one epoch. It is for one goroutine at a time.
type Writer struct {
	// Log is told when old checkpoints cannot be removed. Nil is the default logger.
	Log *slog.Logger
	// FullEvery is the time between full records. Zero is the constant of that name.
	FullEvery time.Duration

	store   Store
	session string
	last    entry // the sequence is zero until the store has been asked
	fullAt  time.Time
	room    int // for deltas before the next full record
	encoder Encoder
	record  []byte
}

// NewWriter returns a writer whose records supersede those of lower epochs.
func NewWriter(store Store, session string, epoch uint64) *Writer {
	return &Writer{store: store, session: session, last: entry{epoch: epoch}}
}

// Write stores an image, and returns the size of its record. That is a full one
// at first, after a failure and every [FullEvery], and otherwise a delta. After a
// full one, it removes all that is older than the whole full one before.
func (w *Writer) Write(ctx context.Context, now time.Time, image []byte) (size int, err error) {
	if err = w.write(ctx, now, image); err != nil {
		w.room = 0
		return 0, fmt.Errorf("checkpoint: cannot write: %w", err)
	}
	if !w.last.delta {
		if err := w.prune(ctx); err != nil {
			cmp.Or(w.Log, slog.With("session", w.session)).Warn("old checkpoints were not removed", "error", err)
		}
	}
	return len(w.record), nil
}

func (w *Writer) write(ctx context.Context, now time.Time, image []byte) error {
	if len(image) > MaxImage {
		return fmt.Errorf("the image has %d bytes, and the limit is %d", len(image), MaxImage)
	}
	if w.last.sequence == 0 {
		entries, err := list(ctx, w.store, folderOf(w.session))
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.epoch == w.last.epoch {
				w.last = e
			}
		}
	}
	w.last.sequence++ // also after a failure, whose record may have arrived
	if w.last.delta = w.room > 0 && now.Sub(w.fullAt) < cmp.Or(w.FullEvery, FullEvery); w.last.delta {
		w.record, w.room = w.encoder.Delta(w.record[:0], image), w.room-1
	} else {
		w.record, w.room, w.fullAt = w.encoder.Full(w.record[:0], image), maxDeltas, now
	}
	return w.store.Put(ctx, folderOf(w.session), w.last.name(), w.record)
}

func (w *Writer) prune(ctx context.Context) error {
	folder := folderOf(w.session)
	entries, err := list(ctx, w.store, folder)
	if err != nil {
		return err
	}
	for i, e := range slices.Backward(entries) {
		if i == 0 || e.delta || e.compare(w.last) >= 0 {
			continue
		}
		record, err := w.store.Get(ctx, folder, e.name())
		if err != nil && !isLost(err) {
			return err
		}
		if _, err := verify(record); err == nil {
			return remove(ctx, w.store, folder, entries[:i])
		}
	}
	return nil
}
