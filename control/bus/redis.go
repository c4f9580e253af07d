package bus

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickwire/tickwire/systems/topic"
)

const (
	// outgoingSize is the most messages that wait for Redis, and batchSize the most in one of its own.
	outgoingSize = 4096
	batchSize    = 64
	// quietTime is how long a subscription may be silent before it is tested.
	quietTime = time.Second
	version   = 1
)

// Batch is one message of Redis: some that one process published.
type Batch struct {
	Version  int             `json:"version"`
	Origin   string          `json:"origin"`
	Messages []topic.Message `json:"messages"`
}

// ParseBatch reads what another process sent.
func ParseBatch(text []byte) (batch Batch, err error) {
	if len(text) > batchSize*2*topic.MaxBytes {
		return Batch{}, errors.New("the batch is too large")
	}
	if err = json.Unmarshal(text, &batch); err != nil {
		return Batch{}, err
	}
	if batch.Version != version {
		return Batch{}, fmt.Errorf("version %d is not known to this build", batch.Version)
	}
	for _, m := range batch.Messages {
		if len(m.Value) == 0 || len(m.Value) > topic.MaxBytes {
			return Batch{}, errors.New("a message is empty or too large")
		}
	}
	return batch, nil
}

// bridge joins one process's bus to the others of its game.
type bridge struct {
	*Bus
	client          redis.UniversalClient
	channel, origin string
	log             *slog.Logger
}

// Bridge extends the bus to every process of a game that uses the same Redis. Call it before
// any session is attached, and then run the function that it returns until the process ends.
// What is published while Redis is away reaches only this process's sessions.
func (b *Bus) Bridge(client redis.UniversalClient, game string, log *slog.Logger) (run func(context.Context)) {
	b.outgoing = make(chan topic.Message, outgoingSize)
	r := bridge{b, client, "tickwire:bus:" + game, rand.Text(), log}
	return func(ctx context.Context) {
		var both sync.WaitGroup
		both.Go(func() { r.send(ctx) })
		r.receive(ctx)
		both.Wait()
	}
}

// send never repeats a batch, since one that failed may have been sent.
func (r bridge) send(ctx context.Context) {
	for failing := false; ; {
		batch := Batch{Version: version, Origin: r.origin}
		select {
		case <-ctx.Done():
			return
		case first := <-r.outgoing:
			batch.Messages = append(batch.Messages, first)
		}
		for range min(len(r.outgoing), batchSize-1) {
			batch.Messages = append(batch.Messages, <-r.outgoing)
		}
		text, _ := json.Marshal(batch) // strings, and JSON that has been checked
		err := r.client.Publish(ctx, r.channel, text).Err()
		if err != nil {
			r.unsent.Add(len(batch.Messages))
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.log.Warn("the bus cannot reach Redis; messages stay within this process", "error", err)
		} else if err == nil && failing {
			r.log.Info("the bus reaches Redis again")
		}
		failing = err != nil
	}
}

// receive leaves it to the client to subscribe again after an outage.
func (r bridge) receive(ctx context.Context) {
	subscription := r.client.Subscribe(ctx, r.channel)
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	warned := false
	for received := range subscription.Channel(redis.WithChannelHealthCheckInterval(quietTime)) {
		batch, err := ParseBatch([]byte(received.Payload))
		if err != nil && !warned {
			warned = true
			r.log.Warn("the bus passes over what it cannot read", "channel", r.channel, "error", err)
		}
		if batch.Origin == r.origin {
			continue // this process's sessions have had it
		}
		for _, m := range batch.Messages {
			r.spread(m)
		}
	}
}
