package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Redis is the registry of a cluster, on one Redis server or a Redis Cluster. It is safe for concurrent use.
type Redis struct{ pipelines *pipelines }

// OpenRedis returns the registry at a URL, and connects only when it is used, and again after any failure:
//
//	redis://user:password@host:6379/0
//	redis+cluster://user:password@host:6379?addr=second:6379&addr=third:6379
//
// The schemes rediss and rediss+cluster use TLS. A call that fails may have taken effect, and is never sent twice.
func OpenRedis(address string) (*Redis, error) {
	client, err := Connect(address)
	if err != nil {
		return nil, err
	}
	return &Redis{newPipelines(client)}, nil
}

// Connect returns a client of the Redis at a URL, as for [OpenRedis], for other uses than the registry.
func Connect(address string) (redis.UniversalClient, error) {
	redirectLog()
	client, err := newClient(address)
	if quoting := new(url.Error); errors.As(err, &quoting) {
		err = errors.New("it is not a URL") // the cause would show the password
	}
	if err != nil {
		return nil, fmt.Errorf(`the registry must be like "redis://host:6379" or "redis+cluster://host:6379": %w`, err)
	}
	return client, nil
}

func newClient(address string) (redis.UniversalClient, error) {
	noNotices := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if scheme, rest, cluster := strings.Cut(address, "+cluster://"); cluster {
		o, err := redis.ParseClusterURL(scheme + "://" + rest)
		if err != nil {
			return nil, err
		}
		o.Protocol, o.DisableIdentity, o.MaintNotificationsConfig = 2, true, noNotices
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.DialerRetries, o.MaxRetries = timeout, timeout, timeout, 1, -1
		o.DisableRoutingPolicies, o.ClusterStateReloadInterval = true, time.Second
		return redis.NewClusterClient(o), nil
	}
	o, err := redis.ParseURL(address)
	if err != nil {
		return nil, err
	}
	o.Protocol, o.DisableIdentity, o.MaintNotificationsConfig = 2, true, noNotices
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.DialerRetries, o.MaxRetries = timeout, timeout, timeout, 1, -1
	return redis.NewClient(o), nil
}

// redirectLog quietens the client, whose one logger would repeat on standard error what calls return.
var redirectLog = sync.OnceFunc(func() { redis.SetLogger(debugLog{}) })

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis client", "says", fmt.Sprintf(format, args...))
}

// Close ends the connections. Calls fail from then on.
func (r *Redis) Close() error { return r.pipelines.close() }

// What is in a key's first braces picks its Redis Cluster slot.

func valueKey(key string) string { return "tickwire:value:" + key }

func listKeys(list string) []string {
	prefix := "tickwire:{list:" + list + "}:"
	return []string{prefix + "order", prefix + "values"}
}

// millis rounds a time to live up, to what Redis takes.
func millis(ttl time.Duration) int64 { return max((ttl + time.Millisecond - 1).Milliseconds(), 1) }

// Get implements [Registry].
func (r *Redis) Get(ctx context.Context, key string) (string, error) {
	get := redis.NewCmd(ctx, "get", valueKey(key))
	if r.pipelines.do(ctx, get); errors.Is(get.Err(), redis.Nil) {
		return "", nil
	}
	return get.Text()
}

// Swap implements [Registry].
func (r *Redis) Swap(ctx context.Context, key, old, text string, ttl time.Duration) (string, error) {
	return r.run(ctx, swapScript, []string{valueKey(key)}, old, text, millis(ttl)).Text()
}

// Renew implements [Registry].
func (r *Redis) Renew(ctx context.Context, values map[string]string, ttl time.Duration) error {
	sets := make([]*redis.Cmd, 0, len(values))
	for key, text := range values {
		sets = append(sets, redis.NewCmd(ctx, "set", valueKey(key), text, "px", millis(ttl)))
	}
	r.pipelines.do(ctx, sets...)
	for _, set := range sets {
		if set.Err() != nil {
			return set.Err()
		}
	}
	return nil
}

// Put implements [Registry].
func (r *Redis) Put(ctx context.Context, list string, item Item) error {
	return r.run(ctx, putScript, listKeys(list), item.ID, item.Value, millis(retention)).Err()
}

// Items implements [Registry].
func (r *Redis) Items(ctx context.Context, list string, limit int) (items []Item, _ error) {
	if limit <= 0 {
		return nil, nil
	}
	pairs, err := r.run(ctx, itemsScript, listKeys(list), limit-1).StringSlice()
	for i := 0; i+1 < len(pairs); i += 2 {
		items = append(items, Item{pairs[i], pairs[i+1]})
	}
	return items, err
}

// Drop implements [Registry].
func (r *Redis) Drop(ctx context.Context, list string, ids ...string) error {
	return r.run(ctx, dropScript, listKeys(list), appendAll(nil, ids)...).Err()
}
