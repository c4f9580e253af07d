// Package bus carries messages between a game's sessions: directly within a
// process, and through Redis between processes. Delivery is at most once, and
// in the order in which each session published. Nothing here makes a tick wait.
package bus

import (
	"slices"
	"sync"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/topic"
)

const (
	// perTick is the most messages that a session publishes in a tick, and the most that it handles.
	perTick = 64
	// inboxSize is the most that wait for one session.
	inboxSize = 1024
)

// Bus joins the sessions of one game in one process. It is safe for concurrent use.
type Bus struct {
	mu    sync.Mutex
	ports []*Port
	// outgoing is nil unless there are other processes.
	outgoing chan topic.Message

	published, delivered, overRate, overflowed, unsent *metrics.Counter
}

// New returns a bus that reaches this process's sessions.
func New(set *metrics.Set) *Bus {
	return &Bus{
		published:  set.NewCounter("tickwire_bus_published_total"),
		delivered:  set.NewCounter("tickwire_bus_delivered_total"),
		overRate:   set.NewCounter(`tickwire_bus_dropped_total{cause="rate"}`),
		overflowed: set.NewCounter(`tickwire_bus_dropped_total{cause="inbox"}`),
		unsent:     set.NewCounter(`tickwire_bus_dropped_total{cause="redis"}`),
	}
}

// spread hands a message to this process's sessions.
func (b *Bus) spread(m topic.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.ports {
		offer(p.inbox, m, b.overflowed)
	}
}

func offer(queue chan topic.Message, m topic.Message, dropped *metrics.Counter) {
	select {
	case queue <- m:
	default:
		dropped.Inc()
	}
}

// Port is one session's place on a bus. Its methods are for the goroutine that ticks the session.
type Port struct {
	bus     *Bus
	session *session.Session
	inbox   chan topic.Message
	sent    int // since the last tick
}

// Attach puts a session on the bus, until [Port.Close].
func (b *Bus) Attach(s *session.Session) *Port {
	p := &Port{bus: b, session: s, inbox: make(chan topic.Message, inboxSize)}
	topic.Of(s.World()).Send = p.send
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ports = append(b.ports, p)
	return p
}

func (p *Port) send(m topic.Message) {
	b := p.bus
	if p.sent++; p.sent > perTick {
		b.overRate.Inc()
		return
	}
	m.From = p.session.ID()
	b.published.Inc()
	if b.spread(m); b.outgoing != nil {
		offer(b.outgoing, m, b.unsent)
	}
}

// Tick hands the game the messages that have come.
func (p *Port) Tick() {
	p.sent = 0
	for range min(len(p.inbox), perTick) {
		if p.session.Deliver(topic.Heard, <-p.inbox) == nil {
			p.bus.delivered.Inc()
		}
	}
}

// Close takes the session off the bus.
func (p *Port) Close() {
	p.bus.mu.Lock()
	defer p.bus.mu.Unlock()
	p.bus.ports = slices.DeleteFunc(p.bus.ports, func(other *Port) bool { return other == p })
}
