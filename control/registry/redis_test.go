package registry_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

func TestABadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, url := range []string{"", "localhost:6379", "http://u:secret@localhost", "redis://u:secret@localhost:port", "http+cluster://u:secret@localhost"} {
		_, err := registry.OpenRedis(url)
		require.ErrorContains(t, err, "redis://host:6379", url)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestOpeningConnectsToNothing(t *testing.T) {
	server := registrytest.Start(t)
	server.Kill()
	for _, scheme := range []string{"redis", "rediss", "redis+cluster", "rediss+cluster"} {
		_, err := registrytest.Open(t, scheme+"://"+server.Addr).Get(ctx, "key")
		assert.Error(t, err, scheme)
	}
}

func TestACallAfterCloseOrCancelDoesNothing(t *testing.T) {
	r := registrytest.Open(t, registrytest.Start(t).URL)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := r.Swap(cancelled, "key", "", "value", time.Hour)
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, must(r.Get(ctx, "key")))
	require.NoError(t, r.Close())
	assert.ErrorContains(t, r.Put(ctx, "list", registry.Item{}), "closed")
}

func recovers(t *testing.T, url string, servers ...*registrytest.Server) {
	r := registrytest.Open(t, url)
	must(r.Swap(ctx, "key", "", "before", time.Hour))
	for _, server := range servers {
		server.Kill()
	}
	for range 30 {
		_, err := r.Swap(ctx, "key", "", "during", time.Hour)
		require.Error(t, err)
	}
	for _, server := range servers {
		server.Restart()
	}
	back := time.Now()
	require.Eventually(t, func() bool {
		found, err := r.Swap(ctx, "key", "", "after", time.Hour)
		return err == nil && found == ""
	}, 20*time.Second, 10*time.Millisecond)
	t.Log("answers again after", time.Since(back))
	assert.Equal(t, "after", must(r.Get(ctx, "key")))
}

func TestItRecoversWhenRedisReturnsEmpty(t *testing.T) {
	t.Parallel()
	server := registrytest.Start(t)
	recovers(t, server.URL, server)
}

func TestItRecoversWhenAClusterReturnsEmpty(t *testing.T) {
	t.Parallel()
	cluster := registrytest.StartCluster(t)
	recovers(t, cluster.URL, cluster.Nodes...)
}

// losesReplies relays to a server, and hangs up instead of passing on a reply that holds a word.
func losesReplies(t *testing.T, addr, word string) (relay string, lost *atomic.Int32) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	lost = new(atomic.Int32)
	carry := func(client, server net.Conn) {
		defer func() { _, _ = client.Close(), server.Close() }()
		go func() { _, _ = io.Copy(server, client) }()
		for buffer := make([]byte, 1<<16); ; {
			n, err := server.Read(buffer)
			if bytes.Contains(buffer[:n], []byte(word)) {
				lost.Add(1)
				return
			} else if err != nil {
				return
			}
			_, _ = client.Write(buffer[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go carry(client, must(net.Dial("tcp", addr)))
		}
	}()
	return listener.Addr().String(), lost
}

func TestACallWhoseReplyIsLostIsNotSentAgain(t *testing.T) {
	t.Parallel()
	server := registrytest.Start(t)
	relay, lost := losesReplies(t, server.Addr, "before")
	direct := registrytest.Open(t, server.URL)
	must(direct.Swap(ctx, "key", "", "before", time.Hour))
	_, err := registrytest.Open(t, "redis://"+relay).Swap(ctx, "key", "before", "after", time.Hour)
	require.Error(t, err, "a second try would have been answered")
	assert.EqualValues(t, 1, lost.Load())
	assert.Equal(t, "after", must(direct.Get(ctx, "key")))
}

func TestEveryKeyLapses(t *testing.T) {
	server := registrytest.Start(t)
	s := &subject{Registry: registrytest.Open(t, server.URL), T: t, now: time.Now()}
	s.publish(s.report("s", 3, "a"))
	s.reserve("", "b")
	require.NoError(t, s.Put(ctx, "list", registry.Item{ID: "a"}))
	require.NoError(t, s.Vacate(ctx, s.pool, "unknown", "a"))
	keys := server.Do("keys", "*").([]any)
	assert.Len(t, keys, 6)
	for _, key := range keys {
		assert.True(t, strings.HasPrefix(key.(string), "tickwire:"), key)
		assert.Positive(t, server.Do("pttl", key), key)
	}
}

// BenchmarkJoinCalls makes the four calls of a join from 256 goroutines.
func BenchmarkJoinCalls(b *testing.B) {
	for _, kind := range []string{"server", "cluster"} {
		b.Run(kind, func(b *testing.B) {
			var url string
			if kind == "server" {
				url = registrytest.Start(b).URL
			} else {
				url = registrytest.StartCluster(b).URL
			}
			const joins, seats, callers = 4096, 100, 256
			r := registrytest.Open(b, url)
			for b.Loop() {
				s := &subject{Registry: r, pool: registry.Pool{Experience: unique()}, now: time.Now()}
				for i := range joins/seats + 1 {
					s.publish(s.report(fmt.Sprint(i), seats))
				}
				var group sync.WaitGroup
				for range callers {
					group.Go(func() {
						for range joins / callers {
							player := unique()
							must(r.Get(ctx, "born"))
							must(r.Swap(ctx, player, "", "placing", time.Second))
							must(r.Swap(ctx, player, "placing", s.reserve("", player), time.Second))
						}
					})
				}
				group.Wait()
			}
			b.ReportMetric(float64(4*joins*b.N)/b.Elapsed().Seconds(), "calls/s")
		})
	}
}
