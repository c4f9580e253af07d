package gateway_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (d *door) scrape() string {
	var text strings.Builder
	d.metrics.WritePrometheus(&text)
	return text.String()
}

func TestJoinsAreMeasuredByRegion(t *testing.T) {
	d := open(t)
	d.call("POST /join", pinged("arena", 30, 200), d.as("ada")).seat()
	d.call("POST /join", pinged("chess", 30, 200), d.as("ada")).is(404)
	d.call("POST /join", `{"experienceId":"chess","playerId":"p1","pings":{"moon":1}}`).is(404)
	d.call("POST /join", "{").is(400)
	ticket := d.call("POST /join", pinged("duel", 200, 70), d.as("bob")).ticket()
	d.call("POST /join", pinged("duel", 200, 90), d.as("cy")).ticket()
	d.await(ticket)

	assert.Subset(t, strings.Split(d.scrape(), "\n"), []string{
		`tickwire_joins_total{region="eu",outcome="placed"} 1`,
		`tickwire_joins_total{region="eu",outcome="refused"} 2`,
		`tickwire_joins_total{region="none",outcome="refused"} 1`,
		`tickwire_joins_total{region="us",outcome="queued"} 2`,
		`tickwire_join_seconds_count{region="eu"} 1`,
		`tickwire_join_seconds_count{region="us"} 2`,
		`tickwire_placed_rtt_seconds_sum{region="eu"} 0.03`,
		`tickwire_placed_rtt_seconds_sum{region="us"} 0.07`,
	})
	assert.NotContains(t, d.scrape(), "moon", "a client's words make no series")
}
