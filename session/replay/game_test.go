package replay_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

// The game of tag lets the outside in by every door, and keeps what comes in. Its
// floats are only added, or converted after a product, so every machine plays it alike.
// testdata/tag.twrp is a recording of it, so its rules must not change.
type (
	Pos struct {
		X, Y float32 `net:"min=-64,max=64,step=1/64,lerp"`
	}
	Keys struct {
		DX, DY int8 `net:"min=-2,max=2"`
		Tag    bool `net:"pulse,cooldown=0.2"`
	}
	Purse struct {
		Coins, Tags, Laps, Tiers, Away int32
		Seen                           [2]float32
		Ping                           int64
	}
	Round struct{ Letters, Leavers, Luck uint32 }
	Board struct {
		Last string `net:"len=16"`
	}
	Say struct {
		Text string `net:"len=16"`
	}
	Gift struct {
		Player string
		Coins  int32
	}
)

var tag = ecs.Define("tag",
	ecs.Input[Keys](), ecs.Component[Pos](ecs.Predicted, ecs.Rewound), ecs.Component[Purse](ecs.ServerOnly), ecs.Resource(Round{}),
	systems.Replicated(systems.Delivery[Board]{Interest: func(w *ecs.World, viewer *ecs.Seat, _ string, _ *Board) bool {
		tier, _ := systems.LinkOf(w, viewer)
		return tier != governor.Poor
	}}),
	ecs.OnStart(func(w *ecs.World) {
		systems.SetZone(w, "home", systems.SphereShape(ecs.Vec3{}, 1.5))
		systems.NewReplica(w, "board", Board{})
	}),
	ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) {
		s.Control(w.Spawn(Pos{X: float32(w.Rand().IntN(4))}, Purse{Coins: int32(len(s.Player() + s.Party() + s.Claim("name")))}))
	}),
	ecs.OnLeave(func(w *ecs.World, _ *ecs.Seat) { ecs.ResourceOf[Round](w).Leavers++ }),
	ecs.OnDisconnect(func(w *ecs.World, s *ecs.Seat) { purse(w, s).Away++ }),
	ecs.OnResume(func(w *ecs.World, s *ecs.Seat) { purse(w, s).Away += 100 }),
	systems.OnTier(func(w *ecs.World, s *ecs.Seat, tier governor.Tier, _ governor.Link) {
		purse(w, s).Tiers += 1 + int32(tier)
	}),
	systems.Validate(func(w *ecs.World, _ *ecs.Seat, in *Keys) bool {
		ecs.ResourceOf[Round](w).Luck += w.Rand().Uint32()
		return in.DX < 2
	}),
	ecs.ClientEvent(say, ecs.Guard[Say]{PerSecond: 10, Open: true}),
	ecs.Outside("gift", func(w *ecs.World, gift Gift) {
		for s := range w.Seats() {
			if s.Player() == gift.Player {
				purse(w, s).Coins += gift.Coins
			}
		}
	}),
	ecs.Shared(walk), ecs.Server(touch, listen), systems.Zones[Pos](),
	systems.OnEnter(func(w *ecs.World, _ string, e ecs.Entity) { ecs.Get[Purse](w, e).Laps++ }),
)

func purse(w *ecs.World, s *ecs.Seat) *Purse { return ecs.Get[Purse](w, s.Controls()) }

func say(w *ecs.World, from *ecs.Seat, said Say) {
	ecs.ResourceOf[Round](w).Letters += uint32(len(said.Text))
	if systems.ReplicaNamed[Board](w, "board").Write(w).Last = said.Text; said.Text == "rude" {
		from.Kick()
	}
}

func walk(w *ecs.World) {
	ecs.Each2(w, func(_ ecs.Entity, in *Keys, p *Pos) {
		p.X, p.Y = p.X+float32(float32(in.DX)/16), p.Y+float32(float32(in.DY)/16)
	})
}

// touch asks queries that nest, and leaves one early.
func touch(w *ecs.World) {
	ecs.Each3(w, func(me ecs.Entity, in *Keys, p *Pos, mine *Purse) {
		if !in.Tag {
			return
		}
		for other, was := range systems.SeenWithin[Pos](w, me, ecs.Vec3{X: p.X, Y: p.Y}, 20) {
			mine.Tags, mine.Seen[0] = mine.Tags+1, mine.Seen[0]+was.X
			systems.NoteShot(w, me, other)
			for _, third := range systems.SeenBy[Pos](w, other) {
				mine.Seen[1] += third.Y
				break
			}
			for range systems.SeenBy[Pos](w, 0) { // nobody's view is the present
				mine.Tags++
			}
		}
	})
}

func listen(w *ecs.World) {
	for s := range w.Seats() {
		_, link := systems.LinkOf(w, s)
		purse(w, s).Ping = int64(link.Ping+link.Jitter) + int64(math.Float64bits(link.Loss)>>32)
	}
}

func runner(phase int) client.Bot {
	tick := phase
	return client.BotOf(func(*client.View) Keys {
		tick++
		return Keys{DX: []int8{1, 2, -1, 0}[tick/40%4], DY: []int8{1, -1}[tick/55%2], Tag: tick%45 == 0}
	})
}

func newMatch(t testing.TB, game *ecs.Game, players int) *sessiontest.Match {
	m := sessiontest.New(t, game, sessiontest.Config{Seed: 7, Seats: players + 1, Link: "rtt=30ms..500ms,jitter=10ms,loss=4%"})
	for i := range players {
		m.Join(runner(17 * i))
	}
	return m
}

// eventful records twelve seconds of tag in which everything happens, from the middle of a match.
func eventful(t testing.TB) (*sessiontest.Match, []byte) {
	m := newMatch(t, tag, 5)
	m.Run(2500 * time.Millisecond)
	recording, players, w := m.Record(), m.Players(), m.World()
	m.Run(time.Second)
	require.NoError(t, client.Send(players[0].Client, Say{"hello"}))
	require.NoError(t, w.Deliver("gift", []byte(`{"Player":"p2","Coins":50}`)))
	require.Error(t, w.Deliver("gift", []byte(`{`)))
	m.Join(runner(3))
	m.Run(2 * time.Second)
	require.NoError(t, client.Send(players[1].Client, Say{"rude"}))
	w.SetConnected(w.Seat(1), false)
	m.Run(2 * time.Second)
	w.SetConnected(w.Seat(1), true)
	w.Seat(3).Kick()
	m.Run(2 * time.Second)
	_, err := w.Admit(ecs.Player{ID: "ann", Party: "friends", Claims: map[string]string{"name": "Ann"}})
	require.NoError(t, err)
	m.Run(5 * time.Second)
	return m, recording.Stop()
}

func play(t testing.TB, game *ecs.Game, data []byte) (*replay.File, *replay.Player) {
	t.Helper()
	file, err := replay.Open(data)
	require.NoError(t, err)
	player, err := replay.NewPlayer(game, file)
	require.NoError(t, err)
	return file, player
}
