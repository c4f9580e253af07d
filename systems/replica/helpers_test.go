package replica_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type (
	score struct{ Red, Blue uint16 }
	rule  = systems.Delivery[score]
)

const (
	frame  = 50 * time.Millisecond
	settle = 500 * time.Millisecond
)

func start(t *testing.T, link string, options ...ecs.Option) (*sessiontest.Match, *ecs.World) {
	m := sessiontest.New(t, ecs.Define("replicas", options...), sessiontest.Config{Seed: 1, Link: link})
	return m, m.World()
}

func join(m *sessiontest.Match) *sessiontest.Player {
	p := m.Join(client.Bot{})
	m.RunUntil(10*time.Second, p.Joined)
	m.Run(settle)
	return p
}

func valueOf[T any](p *sessiontest.Player, name string) T {
	value, _ := client.ReplicaOf[T](p.Client, name)
	return value
}

func has(p *sessiontest.Player, name string) bool { return p.Replicas()[name] != nil }

// watch logs a score's callbacks.
func watch(p *sessiontest.Player, name string) *[]string {
	var log []string
	client.Listen(p.Client, name, func(r *client.Replica[score]) {
		log = append(log, fmt.Sprint("found ", r.Value))
		r.OnBatch = func([]string, *score) { log = append(log, fmt.Sprint(r.Value)) }
		r.OnRemove = func() { log = append(log, "removed") }
	})
	return &log
}

// traffic returns the bytes of the datagrams that a player gets while script plays.
func traffic(p *sessiontest.Player, script func()) (bytes int) {
	p.Tap = func(datagram []byte) bool { bytes += len(datagram); return true }
	script()
	p.Tap = nil
	return bytes
}
