package sessiontest

import (
	"runtime"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

// stretch is how much play is recorded, and then timed, at once.
const stretch = 2 * time.Second

// Bench is a match that measures its server.
//
// A hundred clients in the server's process would sweep its caches between
// ticks, as no real client does. So a Bench records a stretch of what the server
// receives, and times a twin server that takes the recording alone. The game
// must be deterministic, and a test must not write to the match's world.
type Bench struct {
	*Match

	twin     server
	recorded []step
	cost     Cost
}

// step is one tick's worth of what a server received.
type step struct {
	now     time.Duration
	inbound batch
}

// Cost is the server's side of the ticks that were measured, receiving included.
type Cost struct {
	Ticks []time.Duration
	// Allocs and AllocBytes count heap allocations.
	Allocs, AllocBytes uint64
	// Start and End are the session's counters around those ticks.
	Start, End session.Stats
}

// NewBench is [New] for a match that can be measured.
func NewBench(t TB, game *ecs.Game, config Config) *Bench {
	t.Helper()
	b := &Bench{Match: New(t, game, config)}
	b.twin.start(t, game, config)
	b.record = func() {
		b.recorded = append(b.recorded, step{b.now, batch{slices.Clone(b.network.inbound.list), slices.Clone(b.network.inbound.bytes)}})
	}
	return b
}

// Measure plays for a span of virtual time and adds it to the [Bench.Cost].
// each, if not nil, is called after every step.
func (b *Bench) Measure(d time.Duration, each func()) {
	b.t.Helper()
	b.replay() // whatever came before is not measured
	if len(b.cost.Ticks) == 0 {
		b.cost.Start = b.twin.session.Stats()
	}
	for end := b.now + d - b.Period/2; b.now < end; {
		for until := min(end, b.now+stretch); b.now < until; {
			if b.Step(); each != nil {
				each()
			}
		}
		b.cost.Ticks = slices.Grow(b.cost.Ticks, len(b.recorded))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		b.cost.Ticks = b.replayInto(b.cost.Ticks)
		runtime.ReadMemStats(&after)
		b.cost.Allocs += after.Mallocs - before.Mallocs
		b.cost.AllocBytes += after.TotalAlloc - before.TotalAlloc
	}
	b.cost.End = b.twin.session.Stats()
	if b.cost.End.BytesOut != b.session.Stats().BytesOut {
		b.t.Fatalf("the game is not deterministic: two servers given the same packets sent different ones")
	}
}

func (b *Bench) replay() { b.replayInto(nil) }

func (b *Bench) replayInto(ticks []time.Duration) []time.Duration {
	for i := range b.recorded {
		start := time.Now()
		b.twin.step(b.t, b.recorded[i].now, &b.recorded[i].inbound)
		ticks = append(ticks, time.Since(start))
		b.twin.network.outbound.reset()
	}
	b.recorded = b.recorded[:0]
	return ticks
}

// Cost returns all that [Bench.Measure] has measured.
func (b *Bench) Cost() Cost { return b.cost }

// Mean returns the mean time of a tick.
func (c Cost) Mean() (mean time.Duration) {
	for _, tick := range c.Ticks {
		mean += tick
	}
	return mean / time.Duration(max(len(c.Ticks), 1))
}

// Quantile returns the time within which a share of the ticks, from 0 to 1, ran.
func (c Cost) Quantile(share float64) time.Duration {
	if len(c.Ticks) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(c.Ticks))[int(share*float64(len(c.Ticks)-1))]
}

// B is the part of [testing.B] that [Bench.Report] needs.
type B interface {
	Loop() bool
	ReportAllocs()
	ReportMetric(n float64, unit string)
}

// Report is the body of a Go benchmark in which one op is one tick of the server.
func (b *Bench) Report(benchmark B) {
	b.t.Helper()
	benchmark.ReportAllocs()
	for benchmark.Loop() {
		b.Measure(stretch, nil)
	}
	if reason, ended := b.World().Ended(); ended {
		b.t.Fatalf("the match ended (%s), so idle ticks were timed; keep it going with Config.Settings or Game.With", reason)
	}
	c, ticks := b.cost, float64(len(b.cost.Ticks))
	seconds := ticks * b.Period.Seconds()
	benchmark.ReportMetric(float64(c.Mean()), "ns/op")
	benchmark.ReportMetric(float64(c.Quantile(0.99)), "p99-ns")
	benchmark.ReportMetric(float64(c.End.Replicating-c.Start.Replicating)/ticks, "replicate-ns/op")
	benchmark.ReportMetric(float64(c.End.BytesOut-c.Start.BytesOut)/float64(max(c.End.Players, 1))/seconds, "B/client/s")
	benchmark.ReportMetric(float64(c.AllocBytes)/ticks, "B/op")
	benchmark.ReportMetric(float64(c.Allocs)/ticks, "allocs/op")
}
