package telemetry

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/tickwire/tickwire/session/replay"
)

const (
	streamKey  = "tickwire:telemetry"
	batchField = "batch"
	readAtOnce = 64
)

// stream is a store in a Redis stream.
type stream struct {
	client redis.UniversalClient
	keep   int64
	last   string // the id last read
}

func (s *stream) Write(batch []byte) (int, error) {
	add := &redis.XAddArgs{Stream: streamKey, MaxLen: s.keep, Values: []any{batchField, batch}}
	if err := s.client.XAdd(context.Background(), add).Err(); err != nil { // the client has timeouts
		return 0, err
	}
	return len(batch), nil
}

func (s *stream) Skip(ctx context.Context) error {
	newest, err := s.client.XRevRangeN(ctx, streamKey, "+", "-", 1).Result()
	if len(newest) > 0 {
		s.last = newest[0].ID
	}
	return err
}

func (s *stream) Read(ctx context.Context, visit func(replay.Batch), damaged func(error)) error {
	for {
		messages, err := s.client.XRangeN(ctx, streamKey, "("+s.last, "+", readAtOnce).Result()
		for _, message := range messages {
			s.last = message.ID
			text, _ := message.Values[batchField].(string)
			if batch, _, err := replay.ReadBatch([]byte(text)); err != nil {
				damaged(fmt.Errorf("entry %s: %w", message.ID, err))
			} else {
				visit(batch)
			}
		}
		if len(messages) < readAtOnce {
			return err
		}
	}
}

func (s *stream) Close() error { return s.client.Close() }
