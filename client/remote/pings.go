package remote

import (
	"context"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/netio/edge/hop"
)

const (
	pingSamples = 3
	pingTime    = time.Second // for all of them
	maxBeacons  = 64
)

// Pings times each region's beacon for up to a second, for [JoinRequest.Pings].
// It leaves out those that do not answer, and times none unless there are two to choose from.
func (g Gateway) Pings(ctx context.Context) (map[string]float64, error) {
	var beacons []Beacon
	pings := map[string]float64{}
	if err := g.call(ctx, http.MethodGet, "/regions", "", nil, &beacons); err != nil || len(beacons) < 2 {
		return pings, err
	}
	ctx, cancel := context.WithTimeout(ctx, pingTime)
	defer cancel()
	var group sync.WaitGroup
	var mu sync.Mutex
	for _, beacon := range beacons[:min(len(beacons), maxBeacons)] {
		group.Go(func() {
			if samples := ping(ctx, beacon.UDP); len(samples) > 0 {
				mu.Lock()
				defer mu.Unlock()
				pings[beacon.Region] = float64(slices.Min(samples)) / float64(time.Millisecond)
			}
		})
	}
	group.Wait()
	return pings, nil
}

// ping returns round trips to a beacon. An answer that comes after the next ping has left still counts.
func ping(ctx context.Context, addr string) (samples []time.Duration) {
	socket, err := new(net.Dialer).DialContext(ctx, "udp", addr)
	if err != nil {
		return nil
	}
	defer func() { _ = socket.Close() }()
	sent, buffer := map[uint64]time.Time{}, make([]byte, hop.MaxDatagram)
	for len(sent) < pingSamples && ctx.Err() == nil {
		nonce := rand.Uint64()
		sent[nonce] = time.Now()
		_ = socket.SetReadDeadline(time.Now().Add(pingTime / pingSamples))
		_, _ = socket.Write(hop.Ping(nonce)) // a failure is a lost ping
		n, _ := socket.Read(buffer)
		if nonce, ok := hop.Pong(buffer[:n]); ok && !sent[nonce].IsZero() {
			samples = append(samples, time.Since(sent[nonce]))
		}
	}
	return samples
}
