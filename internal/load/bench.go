package load

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tickwire/tickwire/session/sessiontest"
)

const (
	// warmUp lets the ring of frames and the server's buffers fill after the last join.
	warmUp = 3 * time.Second
	// replicationPeriod is the span that replication time is reported for.
	replicationPeriod = 50 * time.Millisecond
)

// Bench runs a server and its bots in memory, in virtual time, until the plan's
// duration has passed or ctx ends.
func Bench(ctx context.Context, plan Plan) (report Report, err error) {
	defer catch(&err)
	m := sessiontest.New(aborter{}, plan.Game, sessiontest.Config{Seed: plan.Seed, Seats: plan.Players, Link: plan.Link.String()})
	var t tally
	for range plan.Players {
		t.add(m.Join(plan.Bot).Client)
	}
	for !t.settled() && ctx.Err() == nil {
		m.Step()
		t.sample(m.Now())
	}
	for end := m.Now() + warmUp; m.Now() < end && ctx.Err() == nil; t.sample(m.Now()) {
		m.Step()
	}

	t.start(m.Now())
	before := m.Session().Stats()
	var ticks []time.Duration
	var allocs uint64
	for end := m.Now() + plan.Duration - m.Period/2; len(ticks) == 0 || m.Now() < end && ctx.Err() == nil; t.sample(m.Now()) {
		m.StepClients()
		mallocs := countMallocs()
		took := m.StepServer()
		allocs += countMallocs() - mallocs
		ticks = append(ticks, took)
	}

	report, after := t.report(m.Now()), m.Session().Stats()
	report.Sessions, report.Costs = 1, tickCosts(ticks)
	report.AllocsPerTick = float64(allocs) / float64(len(ticks))
	report.ReplicateMicros = micros(after.Replicating-before.Replicating) * replicationPeriod.Seconds() / report.Seconds
	report.BytesPerUpdate = ratio(float64(after.Entities.Bits-before.Entities.Bits)/8, float64(after.Entities.Due-before.Entities.Due))
	return report, nil
}

func tickCosts(ticks []time.Duration) *Costs {
	slices.Sort(ticks)
	var total time.Duration
	for _, took := range ticks {
		total += took
	}
	return &Costs{
		TickMeanMicros: micros(total) / float64(len(ticks)),
		TickP50Micros:  micros(ticks[len(ticks)/2]),
		TickP99Micros:  micros(ticks[len(ticks)*99/100]),
	}
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func countMallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// aborter lets a command use the test harness: a failure unwinds to catch.
type aborter struct{ error }

func (aborter) Helper() {}

func (aborter) Fatalf(format string, args ...any) { panic(aborter{fmt.Errorf(format, args...)}) }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case aborter:
		*err = cause.error
	default:
		panic(cause)
	}
}
