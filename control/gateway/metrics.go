package gateway

import (
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/control"
)

var (
	latencyBounds = metrics.ExponentialBuckets(0.001, 2, 14)
	rttBounds     = []float64{0.02, 0.04, 0.06, 0.08, 0.1, 0.15}
)

type meter struct{ set *metrics.Set }

// join counts a join in the region where it was placed, or else in the one that was best for it.
// Only the gateway's own failures count against its success: a bad request is "refused".
func (m meter) join(began time.Time, join control.Join, placement control.Placement, err error) {
	region, outcome := "none", "placed"
	for name, rtt := range join.Player.RTTs {
		if best, found := join.Player.RTTs[region]; !found || rtt < best {
			region = name
		}
	}
	switch {
	case err != nil && statusOf(err) >= http.StatusInternalServerError:
		outcome = "failed"
	case err != nil:
		outcome = "refused"
	case placement.Session == nil:
		outcome = "queued"
	default:
		region = placement.Session.Region
	}
	// Regions come from the configuration, and their names are plain.
	label := `{region="` + region + `"`
	m.set.GetOrCreateCounter("tickwire_joins_total" + label + `,outcome="` + outcome + `"}`).Inc()
	m.set.GetOrCreatePrometheusHistogramExt("tickwire_join_seconds"+label+"}", latencyBounds).UpdateDuration(began)
	if rtt, known := join.Player.RTTs[region]; known && outcome == "placed" {
		m.set.GetOrCreatePrometheusHistogramExt("tickwire_placed_rtt_seconds"+label+"}", rttBounds).Update(rtt.Seconds())
	}
}
