package replay_test

import (
	"flag"
	"io"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

var update = flag.Bool("update", false, "write the fixture of a new version of the format")

func TestEveryDoorIsRecorded(t *testing.T) {
	m, data := eventful(t)
	file, player := play(t, tag, data)
	for tick := file.First() + 1; tick <= file.Last(); tick++ {
		require.NoError(t, player.Step())
	}
	require.ErrorIs(t, player.Step(), io.EOF)
	assert.Equal(t, m.World().Save(nil), player.World().Save(nil))

	var total Purse
	ecs.Each(player.World(), func(_ ecs.Entity, p *Purse) {
		total = Purse{Tags: total.Tags + p.Tags, Laps: total.Laps + p.Laps, Tiers: total.Tiers + p.Tiers, Away: total.Away + p.Away, Ping: total.Ping + p.Ping}
	})
	assert.Positive(t, min(total.Tags, total.Laps, total.Tiers), "%+v", total)
	assert.Positive(t, total.Ping)
	assert.EqualValues(t, 101, total.Away)
	round := ecs.ResourceOf[Round](player.World())
	assert.EqualValues(t, len("hello"+"rude"), round.Letters)
	assert.EqualValues(t, 2, round.Leavers)
	assert.Positive(t, m.Session().Stats().Inputs.Rejected)
}

func TestFixtureReplays(t *testing.T) {
	const path = "testdata/tag.twrp"
	if *update {
		_, data := eventful(t)
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, replay.Verify(tag, data))
	file, _ := play(t, tag, data)
	assert.EqualValues(t, 720, file.Last()-file.First())
	assert.Subset(t, file.Fields, []string{"seats", "Pos.X", "Purse.Seen[]", "resource Round.Luck", "section replicas", "section zones"})
}

func TestAChangeIsNamedAtItsTickAndField(t *testing.T) {
	const tick = 500
	_, data := eventful(t)
	first := func(w *ecs.World) ecs.Entity { return w.Seat(1).Controls() }
	for _, c := range []struct {
		fields []string
		change func(*ecs.World)
	}{
		{[]string{"Pos.Y"}, func(w *ecs.World) { p := ecs.Get[Pos](w, first(w)); p.Y = math.Nextafter32(p.Y, 99) }},
		{[]string{"Purse.Seen[]"}, func(w *ecs.World) { p := purse(w, w.Seat(1)); p.Seen[0], p.Seen[1] = p.Seen[1], p.Seen[0] }},
		{[]string{"Team"}, func(w *ecs.World) { ecs.Add(w, first(w), ecs.Team(0)) }},
		{[]string{"entities"}, func(w *ecs.World) { w.Spawn() }},
		{[]string{"randomness"}, func(w *ecs.World) { w.Rand().Uint32() }},
		{[]string{"seats"}, func(w *ecs.World) { w.Seat(1).Suspicion++ }},
		{[]string{"match"}, func(w *ecs.World) { w.SetJoinable(false) }},
		{[]string{"resource Round.Leavers"}, func(w *ecs.World) { ecs.ResourceOf[Round](w).Leavers++ }},
		{[]string{"section replicas"}, func(w *ecs.World) { systems.ReplicaNamed[Board](w, "board").Write(w).Last = "other" }},
		{[]string{"section zones"}, func(w *ecs.World) { systems.SetZone(w, "away", systems.Shape{}) }},
	} {
		changed := tag.With(ecs.Server(func(w *ecs.World) {
			if w.Tick() == tick {
				c.change(w)
			}
		}))
		assert.Equal(t, &replay.Difference{Tick: tick, Fields: c.fields}, replay.Verify(changed, data))
	}
}

func TestCasualMovesAndVerdictsReplay(t *testing.T) {
	game := ecs.Define("casual",
		ecs.Input[Keys](), ecs.Component[Pos](ecs.ClientOwned), systems.Casual[Pos](systems.Bounds{Speed: 6}), ecs.Client(walk),
		ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(Pos{})) }))
	m := newMatch(t, game, 3) // twice the usual pace is too fast
	recording := m.Record()
	m.Run(8 * time.Second)
	recording.Verify()
	assert.Positive(t, m.Session().Stats().Inputs.Corrected)
	assert.Positive(t, m.World().Seat(1).Suspicion)
	assert.NotZero(t, *ecs.Get[Pos](m.World(), m.World().Seat(1).Controls()))
}

func TestRotationsInClientEventsReplayExactly(t *testing.T) {
	type Turn struct {
		To [4]float32 `net:"quat"`
	}
	type Turned struct{ To [4]float32 }
	game := ecs.Define("turn", ecs.Resource(Turned{}), ecs.ClientEvent(func(w *ecs.World, _ *ecs.Seat, turn Turn) {
		ecs.ResourceOf[Turned](w).To = turn.To
	}, ecs.Guard[Turn]{PerSecond: 100, Open: true}, ecs.High))
	m := sessiontest.New(t, game, sessiontest.Config{})
	recording, player := m.Record(), m.Join(client.Bot{})
	m.Run(time.Second)
	for i := range 60 { // no part is clearly the largest
		require.NoError(t, client.Send(player.Client, Turn{[4]float32{0.5, 0.5 + float32(i)/1e4, 0.5 - float32(i)/1e4, 0.5}}))
		m.Run(50 * time.Millisecond)
	}
	recording.Verify()
	assert.NotZero(t, ecs.ResourceOf[Turned](m.World()).To)
}

func TestSeekGivesTheRecordedWorld(t *testing.T) {
	_, data := eventful(t)
	file, player := play(t, tag, data)
	saves := map[uint64][]byte{}
	for err := error(nil); err == nil; err = player.Step() {
		saves[player.World().Tick()] = player.World().Save(nil)
	}
	first := file.First()
	for _, tick := range []uint64{first + 700, first + 1, first + 299, first + 300, first + 301, first + 650, 0, math.MaxUint64, first + 310} {
		require.NoError(t, player.Seek(tick))
		require.Equal(t, saves[min(max(tick, first), file.Last())], player.World().Save(nil), "tick %d", tick)
	}
	assert.NoError(t, player.Step())
}

func TestASlowSinkLeavesAGap(t *testing.T) {
	m := newMatch(t, tag, 3)
	var encoder replay.Encoder
	var data []byte
	recorder := replay.Record(m.World(), replay.Options{Sink: func(b *replay.Block) bool {
		if b.After == 120 || b.After == 180 {
			return false
		}
		data = encoder.Block(data, b)
		b.Release()
		return true
	}})
	data = encoder.Begin(nil, recorder.Header())
	m.Run(7 * time.Second)
	recorder.Close()
	assert.EqualValues(t, 120, recorder.DroppedTicks())
	require.NoError(t, replay.Verify(tag, data))

	file, player := play(t, tag, data)
	assert.EqualValues(t, 120, file.DroppedTicks())
	require.NoError(t, player.Seek(130))
	assert.EqualValues(t, 240, player.World().Tick())
	require.NoError(t, player.Seek(420))
	assert.Equal(t, m.World().Save(nil), player.World().Save(nil))
}

func TestAPanicRepeats(t *testing.T) {
	game := ecs.Define("brittle", ecs.Server(func(w *ecs.World) {
		if w.Tick() == 70 {
			panic("snap")
		}
	}))
	m := sessiontest.New(t, game, sessiontest.Config{})
	recording := m.Record()
	require.Panics(t, func() {
		for {
			m.World().Step()
		}
	})
	assert.ErrorContains(t, replay.Verify(game, recording.Stop()), "the game panicked at tick 70: snap")
}

func TestEntriesAloneCanBeRead(t *testing.T) {
	m := newMatch(t, tag, 3)
	counts := map[ecs.Entry]int{}
	replay.Record(m.World(), replay.Options{Telemetry: true, Sink: func(b *replay.Block) bool {
		assert.Nil(t, b.Keyframe)
		var r replay.Reader
		r.Reset(b.Batch().Entries)
		for e, ok := r.Next(); ok; e, ok = r.Next() {
			counts[e.Kind]++
		}
		return assert.NoError(t, r.Err())
	}})
	m.Run(4 * time.Second)
	assert.Equal(t, 240, counts[ecs.EntryDone])
	assert.Equal(t, 3, counts[ecs.EntryAdmit])
	assert.Greater(t, counts[ecs.EntryInput], 400)
	assert.Positive(t, counts[ecs.EntryShot])
}
