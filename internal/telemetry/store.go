// Package telemetry carries sessions' batches to files or a Redis stream, and reads them back. docs/telemetry.md is the guide.
package telemetry

import (
	"context"
	"io"
	"strings"

	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/session/replay"
)

// Store holds encoded batches. Each Write is one batch.
type Store interface {
	io.WriteCloser
	// Read visits the batches that follow those of the last call, and tells damaged of what it must skip.
	Read(ctx context.Context, visit func(replay.Batch), damaged func(error)) error
	// Skip passes over all that is stored now.
	Skip(ctx context.Context) error
}

// Bounds is how much a store keeps: Bytes in a directory, and Batches in Redis.
type Bounds struct{ Bytes, Batches int64 }

// Open returns the store at a redis:// URL, or in a directory. It touches neither until it is used.
func Open(place string, bounds Bounds) (Store, error) {
	if !strings.Contains(place, "://") {
		return newFiles(place, bounds.Bytes), nil
	}
	client, err := registry.Connect(place)
	if err != nil {
		return nil, err
	}
	return &stream{client: client, keep: bounds.Batches, last: "0-0"}, nil
}
