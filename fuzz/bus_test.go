package fuzz

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/bus"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/topic"
)

func FuzzBusBatch(f *testing.F) {
	type news struct{ Text string }
	game := ecs.Define("herald", systems.Topic(func(*ecs.World, string, news) {}))
	s, err := session.NewHost(session.Config{}).Open("s", game, ecs.Settings{})
	require.NoError(f, err)
	f.Add([]byte(`{"version":1,"origin":"x","messages":[{"topic":"news","from":"a","value":{"Text":"hi"}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		batch, _ := bus.ParseBatch(text)
		for _, m := range batch.Messages {
			require.LessOrEqual(t, len(m.Value), topic.MaxBytes)
			require.NoError(t, s.Deliver(topic.Heard, m))
		}
	})
}
