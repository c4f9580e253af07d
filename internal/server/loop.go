package server

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	maxCalls    = 1024
	callTimeout = 3 * time.Second
)

var (
	errStopped = errors.New("the server is shutting down")
	errStalled = errors.New("the server is not ticking")
)

// loop is the one goroutine that touches sessions. Others reach it through ask.
type loop struct {
	host *session.Host
	game *ecs.Game
	hub  *web.Hub
	// gate, if set, is the only way in for datagrams.
	gate  *edge.Gate
	log   *slog.Logger
	rooms []*room
	keeping
	services services
	policing
	// ended is the sum of the sessions that are over, so that counters never fall.
	ended   session.Stats
	calls   chan func(now time.Duration)
	stopped chan struct{}
	// working is set while the loop runs. Only a goroutine that has no business with a world can find it unset.
	working bool

	budget     time.Duration
	metrics    *metrics.Set
	tickTime   *metrics.PrometheusHistogram
	ticks      atomic.Uint64
	hangs      *metrics.Counter
	recordings *recordings
	links      linkMetrics
	busy       time.Duration
	overBudget uint64
}

func newLoop(game *ecs.Game, config Config, key transport.Key, out transport.Sender, hub *web.Hub) *loop {
	l := &loop{
		game: game, hub: hub, log: config.Logger, budget: game.Rates().Tick(), metrics: metrics.NewSet(),
		calls: make(chan func(time.Duration), maxCalls), stopped: make(chan struct{}),
	}
	l.host = session.NewHost(session.Config{Key: key, Out: out, Logger: config.Logger, Stopwatch: netio.Now, Asleep: func() bool { return !l.working }, Prepare: l.prepare, Stagger: true})
	l.tickTime = l.metrics.NewPrometheusHistogramExt("tickwire_tick_seconds", metrics.ExponentialBuckets(25e-6, 2, 13))
	l.hangs = l.metrics.NewCounter("tickwire_ticks_hung_total")
	l.links, l.recordings = newLinkMetrics(l.metrics), newRecordings(config, l.metrics)
	l.keeping = newKeeping(config.Recovery, l.metrics)
	return l
}

// Receive implements [netio.Handler].
func (l *loop) Receive(arrived time.Duration, from netip.AddrPort, datagram []byte) {
	l.working = true
	defer l.rest()
	l.mindPause(netio.Now())
	if l.gate != nil {
		l.gate.Receive(arrived, from, datagram, func(flow netip.AddrPort, packet []byte) { l.host.Receive(arrived, flow, packet) })
	} else if !web.Owns(from) { // kernels drop such a source, but nothing rests on that
		l.host.Receive(arrived, from, datagram)
	}
}

// Tick implements [netio.Handler].
func (l *loop) Tick(now time.Duration) {
	l.working = true
	defer l.rest()
	l.mindPause(now)
	l.hub.Drain(func(arrived time.Duration, from netip.AddrPort, packet []byte) {
		l.host.Receive(min(arrived, now), from, packet)
	})
	start := netio.Now()
	l.host.Tick(now)
	l.patrol(now)
	l.tend(now)
	took := netio.Now() - start
	l.ticks.Add(1)
	l.tickTime.Update(took.Seconds())
	l.busy += took
	if took > l.budget {
		l.overBudget++
	}
	if l.gate != nil {
		l.gate.Update(now)
	}
	l.links.sample(now, l.rooms)
	for range len(l.calls) {
		(<-l.calls)(now)
	}
}

func (l *loop) rest() { l.working = false }

func (l *loop) stop(now time.Duration) {
	l.working = true
	l.putAway(now)
	l.recordings.close()
	close(l.stopped)
}

// do runs a function on the loop, however long the wait, so that its caller knows whether it ran.
func (l *loop) do(act func(now time.Duration)) error {
	done := make(chan struct{})
	for calls := l.calls; ; {
		select {
		case calls <- func(now time.Duration) { act(now); close(done) }:
			calls = nil
		case <-done:
			return nil
		case <-l.stopped:
			return errStopped
		}
	}
}

// ask runs a function on the loop, after the next tick, and returns its result.
func ask[T any](ctx context.Context, l *loop, question func(now time.Duration) T) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errStalled)
	defer cancel()
	answer := make(chan T, 1)
	for calls := l.calls; ; {
		select {
		case calls <- func(now time.Duration) { answer <- question(now) }:
			calls = nil
		case result := <-answer:
			return result, nil
		case <-l.stopped:
			return none, errStopped
		case <-ctx.Done():
			return none, context.Cause(ctx)
		}
	}
}
