package gateway_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

// ownConnections gives a gateway nothing in common with another but Redis.
func ownConnections(t testing.TB, server *registrytest.Server) option {
	return func(c *gateway.Config) { c.Registry = registrytest.Open(t, server.URL) }
}

func TestARushOverTwoGatewaysFillsExactlyThreeSessions(t *testing.T) {
	t.Parallel()
	server := registrytest.Start(t)
	c := newCluster(t, registrytest.Open(t, server.URL), 10)
	doors := []*door{c.door(ownConnections(t, server)), c.door(ownConnections(t, server))}

	var rush sync.WaitGroup
	answers, start := make([]answer, 250), make(chan struct{})
	for i := range answers {
		d := doors[i%2]
		player := d.as(fmt.Sprint("player", i))
		rush.Go(func() { <-start; answers[i] = d.join("arena", player) })
	}
	close(start)
	rush.Wait()

	seats := map[string]int{}
	for _, a := range answers {
		seats[a.seat().SessionID]++
	}
	assert.Equal(t, []int{50, 100, 100}, slices.Sorted(maps.Values(seats)))
	assert.Len(t, c.hosts["eu"].sessions(), 3)
	assert.Empty(t, c.hosts["us"].sessions())
}

func TestWithoutRedisJoinsFailAndNoSessionIsCalledDead(t *testing.T) {
	t.Parallel()
	server := registrytest.Start(t)
	d := newCluster(t, registrytest.Open(t, server.URL), 10).door()
	seat := d.guest("p1").seat()
	d.call("GET /healthz", nil).is(200)

	server.Kill()
	failed := d.guest("p2")
	failed.refused(503, "the registry is unavailable")
	assert.NotEmpty(t, failed.header.Get("Retry-After"))
	assert.NotContains(t, failed.body, server.Addr)
	assert.Contains(t, d.scrape(), `tickwire_joins_total{region="eu",outcome="failed"} 1`)
	d.call("GET /healthz", nil).is(503)
	d.call("GET /sessions/"+seat.SessionID, nil).is(503)
}
