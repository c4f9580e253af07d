package load

import (
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/session/sessiontest"
)

const (
	// warmUp lets the ring of frames and the server's buffers fill after the last join.
	warmUp = 3 * time.Second
	// interruptible is how much is played between looks at the context.
	interruptible = 2 * time.Second
	// replicationPeriod is the span that replication time is reported for.
	replicationPeriod = 50 * time.Millisecond
)

// Bench runs a server and its bots in memory, in virtual time, until the plan's
// duration has passed, the match is over, or ctx ends.
func Bench(ctx context.Context, plan Plan) (report Report, err error) {
	defer catch(&err)
	m := sessiontest.NewBench(aborter{}, plan.Game, sessiontest.Config{Seed: plan.Seed, Seats: plan.Players, Link: plan.Link.String(), Settings: plan.Settings})
	if plan.Started != nil {
		plan.Started(m.World())
	}
	var t tally
	for range plan.Players {
		t.add(m.Join(plan.Bot).Client)
	}
	for !t.settled() && ctx.Err() == nil {
		m.Step()
		t.sample(m.Now())
	}
	if playing, cause := t.count(); playing == 0 && cause != nil {
		return report, fmt.Errorf("no bot could connect: %w", cause)
	}
	for end := m.Now() + warmUp; m.Now() < end && ctx.Err() == nil; t.sample(m.Now()) {
		m.Step()
	}

	if t.finished() {
		return report, fmt.Errorf("the match ended (%s) within the warm-up of %v, so there is nothing to measure", t.outcome(), warmUp)
	}

	t.start(m.Now())
	m.Shots()
	ticks, last := 0, m.Now()
	played := func() { // the idle ticks after a match's end would flatter its figures
		if t.sample(m.Now()); ticks == 0 || !t.finished() {
			ticks, last = ticks+1, m.Now()
		}
	}
	for end := m.Now() + plan.Duration - m.Period/2; ticks == 0 || m.Now() < end && ctx.Err() == nil && !t.finished(); {
		m.Measure(min(max(end-m.Now(), m.Period), interruptible), played)
	}
	cost := m.Cost()
	cost.Ticks = cost.Ticks[:min(ticks, len(cost.Ticks))]
	report = t.report(last)
	report.Sessions, report.Costs = 1, costs(cost, report.Seconds)
	shots := m.Shots()
	report.HitAgreement, report.ShotsScored = shots.Agreement(), shots.Scored
	report.HitAgreementAll = sessiontest.Shots{Scored: shots.Scored + shots.Moot, Agreed: shots.Agreed}.Agreement()
	return report, nil
}

func costs(c sessiontest.Cost, seconds float64) *Costs {
	start, end := c.Start.Entities, c.End.Entities
	return &Costs{
		TickMeanMicros:  micros(c.Mean()),
		TickP50Micros:   micros(c.Quantile(0.5)),
		TickP99Micros:   micros(c.Quantile(0.99)),
		AllocsPerTick:   float64(c.Allocs) / float64(len(c.Ticks)),
		ReplicateMicros: micros(c.End.Replicating-c.Start.Replicating) * replicationPeriod.Seconds() / seconds,
		BytesPerUpdate:  ratio(float64(end.Bits-start.Bits)/8, float64(end.Due-start.Due)),
	}
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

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
