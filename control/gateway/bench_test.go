package gateway_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

// BenchmarkJoins sends fill joins, each of a new player with an ES256 credential, over HTTP
// to a gateway on a real Redis. The target is 3,400 a second with a p95 under 100 ms.
func BenchmarkJoins(b *testing.B) {
	b.Run("at 3400 a second", func(b *testing.B) { benchmarkJoins(b, 512, time.Second/3400) })
	b.Run("flat out", func(b *testing.B) { benchmarkJoins(b, 128, 0) })
}

// benchmarkJoins times each join from when it was due, so that a slow gateway cannot ease its own load.
func benchmarkJoins(b *testing.B, connections int, interval time.Duration) {
	key, server := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), registrytest.Start(b)
	d := newCluster(b, registrytest.Open(b, server.URL), b.N/100+1).door(
		ownConnections(b, server), behindProxy, throughEdges, withIdentity(gateway.Identity{KeyFile: file(b, publicPEM(key))}))
	d.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = connections
	body, credentials := control.Encode(pinged("arena", 20, 100)), make([]string, b.N)
	for i := range credentials {
		name := fmt.Sprint("player", i)
		credentials[i] = credential(b, jwt.SigningMethodES256, key, "", jwt.MapClaims{"sub": name, "name": name})["Authorization"]
	}
	join := func(i int) bool {
		request := must(http.NewRequestWithContext(b.Context(), http.MethodPost, d.URL+"/join", strings.NewReader(body)))
		request.Header = http.Header{"Authorization": {credentials[i]}, "X-Forwarded-For": {fmt.Sprintf("2001:db8:%x:%x::1", i>>16, i&0xffff)}}
		response, err := d.Client().Do(request)
		if err != nil {
			return false
		}
		_, err = io.Copy(io.Discard, response.Body)
		return response.Body.Close() == nil && err == nil && response.StatusCode == http.StatusOK
	}

	var clients sync.WaitGroup
	var failed atomic.Int64
	turns, latencies := make(chan int), make([]time.Duration, b.N)
	d.edge("eu", "eu1:1")
	b.ResetTimer()
	began := time.Now()
	for range connections {
		clients.Go(func() {
			for i := range turns {
				due := time.Now()
				if interval > 0 {
					due = began.Add(time.Duration(i) * interval)
				}
				if !join(i) {
					failed.Add(1)
				}
				latencies[i] = time.Since(due)
			}
		})
	}
	for i, beat := 0, began; i < b.N; i++ {
		if time.Sleep(time.Until(began.Add(time.Duration(i) * interval))); time.Since(beat) > control.HeartbeatPeriod {
			beat = time.Now()
			clients.Go(func() { d.edge("eu", "eu1:1") })
		}
		turns <- i
	}
	close(turns)
	clients.Wait()
	b.StopTimer()

	require.Zero(b, failed.Load(), "joins that got no seat")
	slices.Sort(latencies)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "joins/s")
	for _, percent := range []int{50, 95, 99} {
		b.ReportMetric(latencies[b.N*percent/100].Seconds()*1000, fmt.Sprintf("p%d-ms", percent))
	}
}
