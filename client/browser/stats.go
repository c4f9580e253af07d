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
	Tier        string
}

type meter struct {
	earlier       Stats // of the connections that have ended
	last          client.Stats
	at            time.Duration
	arrived, lost float64 // fading counts of packets
}

func (m *meter) sample(now time.Duration, stats client.Stats) {
	if stats.PacketsIn == m.last.PacketsIn {
		return
	}
	fade := math.Exp(-float64(now-m.at) / float64(lossMemory))
	m.arrived = m.arrived*fade + float64(stats.PacketsIn-m.last.PacketsIn)
	m.lost = max(m.lost*fade+float64(stats.PacketsLost)-float64(m.last.PacketsLost), 0)
	m.last, m.at = stats, now
}

func (m *meter) carry(ended client.Stats) { *m = meter{earlier: m.with(ended)} }

func (m *meter) with(current client.Stats) Stats {
	return Stats{
		RttMs: current.RTT.Seconds() * 1000, Loss: m.lost / max(m.arrived+m.lost, 1), Tier: current.Tier.String(),
		BytesIn: m.earlier.BytesIn + current.BytesIn, BytesOut: m.earlier.BytesOut + current.BytesOut,
		Corrections: m.earlier.Corrections + current.Corrections, Desyncs: m.earlier.Desyncs + current.Desyncs,
	}
}

// Stats returns the figures so far.
func (p *Player) Stats() Stats { return p.meter.with(p.client.Stats()) }
