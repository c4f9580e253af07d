package gateway_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
)

func throughEdges(c *gateway.Config) {
	c.Direct, c.RoutingTicket = nil, func(handle string) []byte { return []byte("to " + handle) }
}

func (d *door) edge(region, address string) {
	d.call("PUT /edges", gateway.EdgeReport{Edge: remote.Edge{EdgeAddr: address}, Region: region, BeaconURL: "https://" + address}).is(204)
}

func TestAReplyNamesTheNearestEdgesAndNoServer(t *testing.T) {
	d := open(t, throughEdges)
	d.call("PUT /edges", `{"region":"eu"}`).refused(400, "edgeAddr")
	for address, region := range map[string]string{"eu1:1": "eu", "eu2:1": "eu", "eu3:1": "eu", "us1:1": "us"} {
		d.edge(region, address)
	}
	joined := d.join("arena", d.as("ada"))
	seat := joined.seat()
	assert.ElementsMatch(t, []remote.Edge{{EdgeAddr: "eu1:1"}, {EdgeAddr: "eu2:1"}, {EdgeAddr: "eu3:1"}}, append(seat.SpareEdges, seat.Edge))
	assert.Equal(t, "to "+seat.ServerAddr, string(seat.RoutingTicket))
	assert.NotContains(t, joined.body, serverPath)

	across := d.call("POST /join", pinged("arena", 50, 10), d.as("bob")).seat()
	assert.Equal(t, [2]string{"eu", "us1:1"}, [2]string{across.Region, across.EdgeAddr}, "the edge is near the player, not the session")

	beacons := decode[[]remote.Beacon](d.call("GET /regions", nil), 200)
	require.Len(t, beacons, 2)
	assert.Equal(t, remote.Beacon{Region: "us", UDP: "us1:1", URL: "https://us1:1"}, beacons[1])

	assert.Equal(t, []string{serverPath}, decode[gateway.RouteReply](d.call("GET /routes/"+seat.ServerAddr, nil), 200).Paths)
	d.call("GET /routes/eu/gone", nil).refused(404, "no live session")
}

func TestASilentEdgeIsOfferedNoMore(t *testing.T) {
	d := open(t, throughEdges)
	d.edge("eu", "eu1:1")
	d.join("arena", d.as("ada")).seat()
	require.Eventually(t, func() bool { return d.call("GET /regions", nil).body == "[]\n" }, patience, 100*time.Millisecond)
	d.join("arena", d.as("ada")).refused(503, "no edge is up")
}
