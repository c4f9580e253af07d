package browser

import (
	"math"
	"time"

	"github.com/tickwire/tickwire/client"
)

// lossMemory is the time in which a packet's weight in [Stats.Loss] falls to a third.
const lossMemory = 2 * time.Second

// Stats describes the link. Its counts run on through all of a player's connections.
type Stats struct {
	// RttMs is the round trip in milliseconds, spelled as the page has it.
	RttMs float64
	// Loss is the share of the server's recent packets that did not arrive.
	Loss        float64
	BytesIn     uint64
	BytesOut    uint64
	Corrections uint64
	Desyncs     uint64
	Resumes     uint64
	Tier        string
}

type meter struct {
	last          client.Stats
	at            time.Duration
	arrived, lost float64 // fading counts of packets
}

func (m *meter) sample(now time.Duration, stats client.Stats) {
	if stats.PacketsIn <= m.last.PacketsIn { // a new connection counts from zero
		m.last = stats
		return
	}
	fade := math.Exp(-float64(now-m.at) / float64(lossMemory))
	m.arrived = m.arrived*fade + float64(stats.PacketsIn-m.last.PacketsIn)
	m.lost = max(m.lost*fade+float64(stats.PacketsLost)-float64(m.last.PacketsLost), 0)
	m.last, m.at = stats, now
}

// Stats returns the figures so far.
func (p *Player) Stats() Stats {
	m, stats := &p.meter, p.client.Stats()
	return Stats{
		RttMs: stats.RTT.Seconds() * 1000, Loss: m.lost / max(m.arrived+m.lost, 1), Tier: stats.Tier.String(),
		BytesIn: stats.BytesIn, BytesOut: stats.BytesOut, Corrections: stats.Corrections, Desyncs: stats.Desyncs, Resumes: stats.Resumes,
	}
}
