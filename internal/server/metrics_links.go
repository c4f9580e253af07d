package server

import (
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// linkMetrics samples every player's link once a second, so that the spread shows with no label for each.
type linkMetrics struct {
	rtt, throughput *metrics.PrometheusHistogram
	sampledAt       time.Duration
}

func newLinkMetrics(set *metrics.Set) linkMetrics {
	return linkMetrics{
		rtt:        set.NewPrometheusHistogramExt("tickwire_rtt_seconds", []float64{0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.12, 0.18, 0.25, 0.5, 1}),
		throughput: set.NewPrometheusHistogramExt("tickwire_client_bytes_per_second", []float64{1e3, 2e3, 3e3, 5e3, 7500, 1e4, 15e3, 2e4, 5e4, 1e5, 25e4}),
	}
}

func (m *linkMetrics) sample(now time.Duration, rooms []*room) {
	if now-m.sampledAt < time.Second {
		return
	}
	m.sampledAt = now
	for _, r := range rooms {
		for player := range r.Players() {
			if player.Throughput > 0 { // a newcomer has no figures yet
				m.rtt.Update(player.RTT.Seconds())
				m.throughput.Update(float64(player.Throughput))
			}
		}
	}
}
