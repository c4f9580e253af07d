package governor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/stream"
)

const maxQueue = 250 * ms

// ungraded leaves the budget to the pacer alone.
var ungraded = systems.Governor(governor.Config{Divisors: [...]int{1, 1, 1}})

// bottleneck follows the queue on a player's narrow link.
type bottleneck struct {
	busyUntil time.Duration
	delays    []time.Duration // of each datagram, until its last byte has passed
	busy      time.Duration
}

func narrow(m *sessiontest.Match, p *sessiontest.Player, rate int) *bottleneck {
	b := new(bottleneck)
	p.SetLink(fmt.Sprintf("rtt=40ms,rate=%gKB/s", float64(rate)/1000))
	p.Tap = func(datagram []byte) bool {
		if b.busyUntil <= m.Now()+time.Second { // the link drops the rest
			passing := time.Duration(len(datagram)+stream.IPHeader) * time.Second / time.Duration(rate)
			b.busyUntil, b.busy = max(b.busyUntil, m.Now())+passing, b.busy+passing
		}
		b.delays = append(b.delays, b.busyUntil-m.Now())
		return true
	}
	return b
}

func (b *bottleneck) reset() { b.delays, b.busy = nil, 0 }

func (b *bottleneck) p95() time.Duration {
	return slices.Sorted(slices.Values(b.delays))[len(b.delays)*95/100]
}

func TestAnArenaPlayerOnANarrowLinkIsNotBuried(t *testing.T) {
	t.Parallel()
	const span = 15 * time.Second
	m := sessiontest.New(t, arena.Game, sessiontest.Config{Seed: 1, Link: "rtt=40ms"})
	rates, links := []int{2500, 4000, 8000}, []*bottleneck{}
	for i := range 100 {
		if p := m.Join(client.BotOf(arena.Bot)); i < len(rates) {
			links = append(links, narrow(m, p, rates[i]))
		}
	}
	// The narrowest is narrow only downwards, since a player's inputs alone would fill it.
	narrowest, down := m.Players()[0], link.NewPipe(link.Spec{RTT: 40 * ms, Rate: rates[0]}, 1)
	measure := narrowest.Tap
	narrowest.SetLink("rtt=40ms")
	narrowest.Tap = func(datagram []byte) bool {
		down.Send(m.Now(), datagram)
		return !measure(datagram)
	}
	run := func(d time.Duration) {
		for end := m.Now() + d; m.Now() < end; m.Step() {
			for datagram, at, ok := down.Receive(m.Now()); ok; datagram, at, ok = down.Receive(m.Now()) {
				narrowest.Receive(at, datagram)
			}
		}
	}
	run(5 * time.Second)
	for _, b := range links {
		b.reset()
	}
	run(span)
	for i, b := range links {
		t.Logf("%d B/s: p95 queue %v, %.0f%% used", rates[i], b.p95(), 100*b.busy.Seconds()/span.Seconds())
		requireInSync(t, m.Players()[i])
		assert.Less(t, b.p95(), maxQueue, "at %d B/s", rates[i])
		assert.Greater(t, b.busy, span*6/10, "at %d B/s", rates[i])
	}
}

func TestTheBudgetFollowsARateThatDropsAndReturns(t *testing.T) {
	for _, rate := range []int{2500, 4000, 8000, 12000} {
		m, p := startCrowded(t, "rtt=40ms")
		full := sendingRate(m, 5*time.Second)
		b := narrow(m, p, rate)
		m.Run(5 * time.Second)
		b.reset()
		used := sendingRate(m, time.Minute) / float64(rate)
		t.Logf("%d B/s: p95 queue %v, %.0f%% used", rate, b.p95(), 100*used)
		assert.Less(t, b.p95(), maxQueue, "at %d B/s", rate)
		assert.Greater(t, used, 0.75, "at %d B/s", rate)

		p.SetLink("rtt=40ms")
		m.Run(8 * time.Second)
		assert.InEpsilon(t, full, sendingRate(m, 2*time.Second), 0.05, "after %d B/s", rate)
		requireInSync(t, p)
	}
}

func TestOnlyAQueueShrinksTheBudget(t *testing.T) {
	for _, path := range []string{
		"rtt=120ms", "rtt=200ms", "rtt=600ms", "rtt=40ms,jitter=20ms", "rtt=100ms,jitter=50ms", "rtt=40ms,loss=10%", "rtt=40ms,loss=30%",
		"rtt=80ms,jitter=30ms,loss=10%,reorder=10%,dup=5%",
	} {
		m, p := startCrowded(t, "rtt=40ms", ungraded)
		full := sendingRate(m, 5*time.Second)
		p.SetLink(path)
		first, later := sendingRate(m, 5*time.Second), sendingRate(m, 30*time.Second)
		t.Logf("%s: %.2f, then %.2f of the budget", path, first/full, later/full)
		assert.Greater(t, first, 0.5*full, path)
		assert.Greater(t, later, 0.95*full, path)
	}
}

func TestEvenWildJitterLeavesMostOfTheBudget(t *testing.T) {
	m, p := startCrowded(t, "rtt=40ms", ungraded)
	full := sendingRate(m, 5*time.Second)
	p.SetLink("rtt=200ms,jitter=80ms")
	assert.Greater(t, sendingRate(m, time.Minute), 0.7*full)
}

func TestTheLargestEventCrossesANarrowLinkWithoutBuryingIt(t *testing.T) {
	type blob struct {
		Data string `net:"len=262000"`
	}
	random, data := rand.New(rand.NewPCG(1, 1)), make([]byte, 262_000)
	for i := range data {
		data[i] = byte('a' + random.IntN(26))
	}
	m, p := start(t, "rtt=40ms", ecs.Event[blob]())
	var got string
	client.On(p.Client, func(b blob) { got = b.Data })
	b := narrow(m, p, 4000)
	ecs.Emit(m.World(), blob{string(data)})
	m.Run(5 * time.Second)
	b.reset()
	began, before := m.Now(), p.Stats().Snapshots
	m.RunUntil(3*time.Minute, func() bool { return got != "" })
	t.Logf("took %v, p95 queue %v", m.Now()-began, b.p95())

	requireInSync(t, p)
	assert.Equal(t, string(data), got)
	assert.Less(t, b.p95(), maxQueue)
	assert.Greater(t, float64(p.Stats().Snapshots-before)/(m.Now()-began).Seconds(), 15.0, "snapshots a second")
}
