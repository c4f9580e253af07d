// Package load plays a game with many bots, over real sockets or in memory,
// and reports what they saw.
package load

import (
	"fmt"
	"strings"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
)

// Plan says what to run.
type Plan struct {
	Game    *ecs.Game
	Bot     client.Bot
	Players int
	// Duration is how long to play once everyone has joined.
	Duration time.Duration
	Link     link.Spec
	Seed     uint64
	// Experience is what [Bots] join: the game's name by default.
	Experience string
	// Credentials, unless empty, holds a JWT for each of the bots of [Bots], who are otherwise guests.
	Credentials []string
	// Settings are those of the match of a [Bench], as JSON.
	Settings string
	// Started, if set, is given the world of a [Bench] before anyone joins.
	Started func(*ecs.World)
}

// Report is the outcome of a run. Rates cover the time after the last join, and
// bytes include 28 a datagram for IP and UDP.
type Report struct {
	Joined      int     `json:"joined"`
	Sessions    int     `json:"sessions"`
	Disconnects int     `json:"disconnects"`
	Desyncs     uint64  `json:"desyncs"`
	Seconds     float64 `json:"seconds"`

	// Resumed counts the clients that lost their connection and are back, and
	// ResumeMillis and LostTicks are the longest silence and the most ticks rolled back that any saw.
	Resumed      int     `json:"resumed"`
	ResumeMillis float64 `json:"resume_ms_max"`
	LostTicks    uint64  `json:"lost_ticks_max"`

	DownBytes     float64 `json:"down_bytes_per_client_s"`
	UpBytes       float64 `json:"up_bytes_per_client_s"`
	DownBytesPeak uint64  `json:"down_bytes_peak_s"`
	RTTMillis     float64 `json:"rtt_ms_mean"`
	Corrections   float64 `json:"corrections_per_client_min"`
	Tiers         Tiers   `json:"tiers"`

	*Costs
}

// Tiers counts the clients that the server graded so, at the end.
type Tiers struct {
	Good     int `json:"good"`
	Strained int `json:"strained"`
	Poor     int `json:"poor"`
}

// Costs is the server's side of a run in memory.
type Costs struct {
	TickMeanMicros  float64 `json:"tick_us_mean"`
	TickP50Micros   float64 `json:"tick_us_p50"`
	TickP99Micros   float64 `json:"tick_us_p99"`
	AllocsPerTick   float64 `json:"allocs_per_tick"`
	ReplicateMicros float64 `json:"replicate_us"`
	BytesPerUpdate  float64 `json:"bytes_per_update"`
	HitAgreement    float64 `json:"hit_agreement"`
	// HitAgreementAll also counts the shots by or at a life that had ended, which the server never scores.
	HitAgreementAll float64 `json:"hit_agreement_with_dead"`
	ShotsScored     int     `json:"shots_scored"`
}

// String lays the report out for a person.
func (r Report) String() string {
	var text strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-12s %s\n", name, fmt.Sprintf(format, args...))
	}
	row("players", "%d joined in %d session(s), for %.1f s", r.Joined, r.Sessions, r.Seconds)
	row("faults", "%d disconnects, %d desyncs", r.Disconnects, r.Desyncs)
	if r.Resumed > 0 {
		row("resumed", "%d, after up to %.0f ms of silence and %d lost ticks", r.Resumed, r.ResumeMillis, r.LostTicks)
	}
	row("down", "%.0f B/s a client, peak %d", r.DownBytes, r.DownBytesPeak)
	row("up", "%.0f B/s a client", r.UpBytes)
	row("round trip", "%.1f ms", r.RTTMillis)
	row("links", "%d good, %d strained, %d poor", r.Tiers.Good, r.Tiers.Strained, r.Tiers.Poor)
	row("corrections", "%.2f a client a minute", r.Corrections)
	if c := r.Costs; c != nil {
		if c.ShotsScored > 0 {
			row("hits", "%.4f agreed of %d; %.4f counting shots by or at the dead", c.HitAgreement, c.ShotsScored, c.HitAgreementAll)
		}
		row("tick", "mean %.1f µs, p50 %.1f µs, p99 %.1f µs, %.3g allocations", c.TickMeanMicros, c.TickP50Micros, c.TickP99Micros, c.AllocsPerTick)
		row("replication", "%.1f µs per 50 ms, %.2f bytes an update", c.ReplicateMicros, c.BytesPerUpdate)
	}
	return text.String()
}

// ratio is a/b, or zero if there was nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
