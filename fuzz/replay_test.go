package fuzz

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

// replayMatch is a match of a game that cannot panic, so that a panic is the player's own.
func replayMatch(f *testing.F) (*ecs.Game, *sessiontest.Match) {
	type Pos struct{ X, Y float32 }
	type Keys struct{ Turn int8 }
	type Say struct {
		Text string `net:"len=8"`
	}
	game := ecs.Define("replayed",
		ecs.Input[Keys](), ecs.Component[Pos](ecs.ClientOwned, ecs.Rewound), systems.Casual[Pos](systems.Bounds{Speed: 5}),
		ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(Pos{})) }),
		ecs.ClientEvent(func(_ *ecs.World, s *ecs.Seat, said Say) { s.Team = ecs.Team(len(said.Text)) }, ecs.Guard[Say]{PerSecond: 1, Open: true}),
		ecs.Outside("close", func(w *ecs.World, closed bool) { w.SetJoinable(!closed) }),
		ecs.Server(func(w *ecs.World) {
			for s := range w.Seats() {
				for e := range systems.SeenBy[Pos](w, s.Controls()) {
					s.Follow(e)
				}
			}
		}))
	m := sessiontest.New(f, game, sessiontest.Config{Seats: 4})
	m.Join(client.Bot{})
	speaker := m.Join(client.Bot{})
	m.Run(time.Second)
	require.NoError(f, client.Send(speaker.Client, Say{"hi"}))
	return game, m
}

func requireNoPanic(t *testing.T, err error) {
	if err != nil {
		require.NotContains(t, err.Error(), "panicked")
	}
}

func FuzzReplayFile(f *testing.F) {
	game, m := replayMatch(f)
	recording := m.Record()
	m.Run(100 * time.Millisecond)
	f.Add(recording.Stop())
	f.Fuzz(func(t *testing.T, data []byte) { requireNoPanic(t, replay.Verify(game, data)) })
}

// FuzzReplayEntries gets past the checksums, by having an encoder wrap its entries.
func FuzzReplayEntries(f *testing.F) {
	game, m := replayMatch(f)
	var first *replay.Block
	recorder := replay.Record(m.World(), replay.Options{Sink: func(b *replay.Block) bool {
		first = b
		return true
	}})
	_, err := m.World().Join("late")
	require.NoError(f, err)
	require.NoError(f, m.World().Deliver("close", []byte("true")))
	m.Run(100 * time.Millisecond)
	recorder.Close()
	f.Add(first.Entries)
	f.Fuzz(func(t *testing.T, entries []byte) {
		var e replay.Encoder
		file, err := replay.Open(e.Block(e.Begin(nil, recorder.Header()), &replay.Block{After: first.After, Ticks: 6, Keyframe: first.Keyframe, Entries: entries}))
		require.NoError(t, err)
		player, err := replay.NewPlayer(game, file)
		require.NoError(t, err)
		for range 20 {
			requireNoPanic(t, player.Step())
		}
	})
}
