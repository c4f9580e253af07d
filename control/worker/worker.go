// Package worker runs sessions' slow work on goroutines, and hands the results back between ticks.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/work"
)

const (
	// Timeout is how long after its start a job fails, its wait for a turn included.
	Timeout = 10 * time.Second
	// atOnce is how many of a session's jobs run together. One that ignores its context keeps its turn.
	atOnce = 32
	// resultsPerTick spreads a burst over several ticks.
	resultsPerTick = 32
)

// Config sets up a [Runner].
type Config struct {
	// Functions are the game's.
	Functions []work.Function
	// Own are the engine's. They are waited for even past the timeout, since they may have taken effect.
	Own     []work.Function
	Logger  *slog.Logger
	Metrics *metrics.Set
}

// Runner runs one session's work. Its methods are for the goroutine that ticks the session, and never wait.
type Runner struct {
	config  Config
	session *session.Session
	queue   *work.Queue
	open    context.Context
	close   context.CancelFunc
	turns   chan struct{}
	results chan work.Result // has room for every pending job

	took               *metrics.PrometheusHistogram
	failures, timeouts *metrics.Counter
}

// New returns a session's runner.
func New(s *session.Session, config Config) *Runner {
	r := &Runner{
		config: config, session: s, queue: work.Of(s.World()),
		turns: make(chan struct{}, atOnce), results: make(chan work.Result, work.MaxJobs),
		took:     config.Metrics.GetOrCreatePrometheusHistogramExt("tickwire_work_seconds", metrics.ExponentialBuckets(1e-3, 2, 15)),
		failures: config.Metrics.GetOrCreateCounter(`tickwire_work_failures_total{cause="error"}`),
		timeouts: config.Metrics.GetOrCreateCounter(`tickwire_work_failures_total{cause="timeout"}`),
	}
	r.open, r.close = context.WithCancel(context.Background())
	return r
}

// Close cancels the work under way. It stays pending in the session's checkpoints.
func (r *Runner) Close() { r.close() }

// Tick delivers the results that have come, and begins the work that is new.
func (r *Runner) Tick() {
	for range min(len(r.results), resultsPerTick) {
		if err := r.session.Deliver(work.Finished, <-r.results); err != nil {
			r.config.Logger.Error("the world refused a result", "error", err)
		}
	}
	for job, ok := r.queue.Take(); ok; job, ok = r.queue.Take() {
		go r.see(job)
	}
}

// see produces exactly one result for a job.
func (r *Runner) see(job work.Job) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(r.open, Timeout)
	defer cancel()
	result := r.await(ctx, job)
	r.took.UpdateDuration(began)
	if result.Error == work.ErrTimeout.Error() {
		r.timeouts.Inc()
	} else if result.Err() != nil && r.open.Err() == nil {
		r.failures.Inc()
	}
	select {
	case r.results <- result:
	case <-r.open.Done():
	}
}

func (r *Runner) await(ctx context.Context, job work.Job) work.Result {
	if own, ok := find(r.config.Own, job.Kind); ok {
		return r.run(ctx, own, job)
	}
	function, ok := find(r.config.Functions, job.Kind)
	if !ok {
		return job.Fail(fmt.Errorf("nothing does the work for %s; give tickwire.Worker a function for it", job.Kind))
	}
	select {
	case r.turns <- struct{}{}:
	case <-ctx.Done():
		return job.Fail(ctx.Err())
	}
	done := make(chan work.Result, 1)
	go func() {
		defer func() { <-r.turns }()
		done <- r.run(ctx, function, job)
	}()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return job.Fail(ctx.Err())
	}
}

func (r *Runner) run(ctx context.Context, function work.Function, job work.Job) work.Result {
	result, stack := function.Run(ctx, r.session.ID(), job)
	if stack != nil {
		r.config.Logger.Error("slow work panicked", "kind", job.Kind, "key", job.Key, "error", result.Error, "stack", string(stack))
	}
	return result
}

func find(functions []work.Function, kind string) (work.Function, bool) {
	for _, f := range functions {
		if f.Kind() == kind {
			return f, true
		}
	}
	return work.Function{}, false
}
