package events_test

import (
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type (
	place struct{ X, Y float32 }
	note  struct{ N uint32 }
	blob  struct {
		N    uint32
		Data []byte `net:"len=300000"`
	}
)

const settle = 500 * time.Millisecond

// start is a game whose players each control an entity at the origin.
func start(t *testing.T, link string, options ...ecs.Option) *sessiontest.Match {
	game := ecs.Define("events", ecs.Component[place](), ecs.Options(options...),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(place{})) }))
	return sessiontest.New(t, game, sessiontest.Config{Seed: 1, Link: link, Logger: slog.New(slog.DiscardHandler)})
}

func join(m *sessiontest.Match) *sessiontest.Player {
	p := m.Join(client.Bot{})
	m.RunUntil(10*time.Second, p.Joined)
	return p
}

func heard[T any](p *sessiontest.Player) *[]T {
	var events []T
	client.On(p.Client, func(event T) { events = append(events, event) })
	return &events
}

// collect declares a client event that needs no validator.
func collect[T any](into *[]T, perSecond float64, delivery ...ecs.Delivery) ecs.Option {
	return ecs.ClientEvent(func(_ *ecs.World, _ *ecs.Seat, event T) { *into = append(*into, event) },
		ecs.Guard[T]{PerSecond: perSecond, Open: true}, delivery...)
}

func notes(count int) (all []note) {
	for n := range uint32(count) {
		all = append(all, note{n})
	}
	return all
}

func noise(n uint32, size int) blob {
	b := blob{n, make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b.Data)
	return b
}
