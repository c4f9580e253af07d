package sessiontest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/systems/topic"
	"github.com/tickwire/tickwire/systems/work"
)

// WorkTime is how long slow work takes, in virtual time.
const WorkTime = 100 * time.Millisecond

// outside stands in for a server's workers and its bus.
type outside struct {
	functions []work.Function
	served    *work.Queue // of the world that running and heard belong to
	running   []running
	heard     []topic.Message
	published []topic.Message
	moving    bool
}

type running struct {
	work.Job
	due time.Duration
}

// Work supplies the function that does one kind of slow work, as tickwire.Worker does. It
// runs on the test's goroutine, [WorkTime] after the work starts, and again after a restore.
// It replaces any earlier function, also the match's own for a [systems.Trip].
func Work[Request, Result any](m *Match, do func(ctx context.Context, key string, request Request) (Result, error)) {
	m.t.Helper()
	function := work.FunctionOf(do)
	m.check(function.Check(m.game))
	m.outside.functions = slices.Insert(m.outside.functions, 0, function)
}

// Publish has the game hear a message from another session, after its next tick.
func Publish[T any](m *Match, from string, value T) {
	m.t.Helper()
	message, err := topic.Encode(m.game, value)
	m.check(err)
	message.From = from
	m.outside.heard = append(m.outside.heard, message)
}

// Published returns every T that the game has published, in order.
func Published[T any](m *Match) (values []T) {
	m.t.Helper()
	for _, message := range m.outside.published {
		if message.Topic == work.KindOf[T]() {
			values = append(values, decode[T](m, message.Value))
		}
	}
	return values
}

// attachOutside follows the world, which is another after a restore.
func (m *Match) attachOutside() {
	o := &m.outside
	o.served, o.running, o.heard, o.moving = work.Of(m.World()), nil, nil, false
	topic.Of(m.World()).Send = func(message topic.Message) {
		message.From = sessionID
		o.heard, o.published = append(o.heard, message), append(o.published, message)
	}
}

// serveOutside runs after a tick.
func (m *Match) serveOutside() {
	if _, over := m.World().Ended(); over || m.down || m.outside.moving {
		return
	}
	o := &m.outside
	heard := o.heard
	o.heard = nil
	for _, message := range heard {
		m.deliver(topic.Heard, message)
	}
	for len(o.running) > 0 && o.running[0].due <= m.now {
		job := o.running[0].Job
		o.running = o.running[1:]
		m.deliver(work.Finished, m.do(job))
	}
	for job, ok := o.served.Take(); ok; job, ok = o.served.Take() {
		o.running = append(o.running, running{job, m.now + WorkTime})
	}
}

func (m *Match) do(job work.Job) work.Result {
	for _, function := range append(slices.Clip(m.outside.functions), work.FunctionOf(m.standings), work.FunctionOf(m.teleport)) {
		if function.Kind() == job.Kind {
			result, _ := function.Run(context.Background(), sessionID, job)
			return result
		}
	}
	return job.Fail(fmt.Errorf("nothing does the work for %s; give sessiontest.Work a function for it", job.Kind))
}

func (m *Match) deliver(name string, message any) {
	m.check(m.session.Deliver(name, message))
	_, panicked := m.session.Ended()
	m.check(panicked)
}
