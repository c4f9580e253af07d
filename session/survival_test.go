package session_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

const lossy = "rtt=60ms,jitter=5ms,loss=5%,dup=2%,reorder=2%"

type (
	note struct {
		Number uint32
		Filler []byte `net:"len=3000"`
	}
	board struct{ Score uint32 }
)

// trial is a match of walk, with reliable notes both ways and a record of the hooks.
type trial struct {
	*sessiontest.Match
	t     *testing.T
	hooks []string
	notes map[string][]uint32 // by sender
}

func newTrial(t *testing.T, config sessiontest.Config) *trial {
	tr := &trial{t: t, notes: map[string][]uint32{}}
	hook := func(name string) func(*ecs.World, *ecs.Seat) {
		return func(_ *ecs.World, seat *ecs.Seat) { tr.hooks = append(tr.hooks, name+" "+seat.Player()) }
	}
	config.Logger = slog.New(slog.DiscardHandler)
	tr.Match = sessiontest.New(t, walk(
		ecs.OnJoin(hook("join")), ecs.OnLeave(hook("leave")), ecs.OnDisconnect(hook("away")), ecs.OnResume(hook("back")),
		ecs.Event[note](), systems.Replicated(systems.Delivery[board]{}),
		ecs.ClientEvent(func(_ *ecs.World, from *ecs.Seat, n note) {
			tr.notes[from.Player()] = append(tr.notes[from.Player()], n.Number)
		}, ecs.Guard[note]{PerSecond: 100, Open: true}),
	), config)
	return tr
}

// seat joins players, lets them settle, and forgets the hooks so far.
func (tr *trial) seat(count int) (players []*sessiontest.Player) {
	for range count {
		players = append(players, tr.Join(hiker))
	}
	tr.Run(2 * time.Second)
	tr.hooks = nil
	return players
}

func (tr *trial) assertPlaying(players ...*sessiontest.Player) {
	tr.t.Helper()
	for _, p := range players {
		assertPlaying(tr.t, tr.World(), p.Client)
		require.Equal(tr.t, client.Playing, p.State())
		assert.Equal(tr.t, p.Seat().Controls(), p.View().Me())
		assert.ElementsMatch(tr.t, walkers(tr.World()), walkers(p.View().World()))
	}
}

func walkers(w *ecs.World) (all []ecs.Entity) {
	ecs.Each(w, func(e ecs.Entity, _ *walker) { all = append(all, e) })
	return all
}

// watchBoards returns what a player's listeners are told of the named boards.
func watchBoards(p *sessiontest.Player, names ...string) *[]string {
	told := new([]string)
	for _, name := range names {
		client.Listen(p.Client, name, func(r *client.Replica[board]) {
			*told = append(*told, "found "+name)
			r.OnRemove = func() { *told = append(*told, "removed "+name) }
		})
	}
	return told
}
