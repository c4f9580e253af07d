package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
)

var (
	latencyBounds = metrics.ExponentialBuckets(0.001, 2, 14)
	rttBounds     = []float64{0.02, 0.04, 0.06, 0.08, 0.1, 0.15}
)

type meter struct {
	set     *metrics.Set
	regions []control.Region
}

// join counts a join in the region where it was placed, or else in the one that was best for it.
// Only the gateway's own failures count against its success: a bad request is "refused".
func (m meter) join(began time.Time, join control.Join, placement control.Placement, err error) {
	region, outcome := m.best(join), "placed"
	switch {
	case errors.Is(err, context.Canceled):
		outcome = "abandoned"
	case err != nil && statusOf(err) >= http.StatusInternalServerError:
		outcome = "failed"
	case err != nil:
		outcome = "refused"
	case placement.Session == nil:
		outcome = "queued"
	default:
		region = placement.Session.Region
		m.placed(region, join.Player.RTTs)
	}
	// Regions come from the configuration, and their names are plain.
	m.set.GetOrCreateCounter(`tickwire_joins_total{region="` + region + `",outcome="` + outcome + `"}`).Inc()
	// Refusals are quick, and a flood of them would hide slow joins.
	if outcome != "refused" {
		m.set.GetOrCreatePrometheusHistogramExt(`tickwire_join_seconds{region="`+region+`"}`, latencyBounds).UpdateDuration(began)
	}
}

// best returns the nearest region, of equals the first, or "none" for a join that was not understood.
func (m meter) best(join control.Join) string {
	if join.Experience == "" {
		return "none"
	}
	best, rtts := m.regions[0].Name, join.Player.RTTs
	for _, region := range m.regions {
		least, found := rtts[best]
		if rtt, known := rtts[region.Name]; known && (!found || rtt < least) {
			best = region.Name
		}
	}
	return best
}

// waited notes the seat, if there is one, that a ticket has led to.
func (m meter) waited(placement control.Placement) {
	if placement.Session != nil && placement.Ticket != nil {
		m.placed(placement.Session.Region, placement.Ticket.Player.RTTs)
	}
}

func (m meter) placed(region string, rtts control.RTTs) {
	if rtt, known := rtts[region]; known {
		m.set.GetOrCreatePrometheusHistogramExt(`tickwire_placed_rtt_seconds{region="`+region+`"}`, rttBounds).Update(rtt.Seconds())
	}
}
