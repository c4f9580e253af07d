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
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/moderation"
)

var (
	honestBots = flag.Int("bots", 24, "how many honest bots play beside the aimbot")
	honestPlay = flag.Duration("play", 90*time.Second, "how long they play")
)

const sprintFixture = "testdata/sprint.twtl"

// stream collects a match's telemetry, as a file would hold it.
func stream(m *sessiontest.Match) (file *[]byte) {
	file = new([]byte)
	replay.Record(m.World(), replay.Options{Telemetry: true, Sink: func(b *replay.Block) bool {
		batch := b.Batch()
		b.Release()
		batch.Session = "test"
		*file = batch.Append(*file)
		return true
	}})
	return file
}

// judge returns the checks that each player fails.
func judge(t *testing.T, file []byte, limits moderation.Limits) map[string][]string {
	failed, referee := map[string][]string{}, replay.Referee{Limits: limits}
	for len(file) > 0 {
		batch, size, err := replay.ReadBatch(file)
		require.NoError(t, err)
		flags, err := referee.Judge(batch)
		require.NoError(t, err)
		for _, f := range flags {
			if checks := failed[f.Player]; len(checks) == 0 || checks[len(checks)-1] != f.Check {
				failed[f.Player] = append(checks, f.Check)
			}
		}
		file = file[size:]
	}
	return failed
}

// aimbot moves as a bot does, but snaps to the nearest player that it can see, and fires only then.
func aimbot(v *client.View) arena.Input {
	in, w := arena.Bot(v), v.World()
	in.Rifle, in.Rocket, in.Jump = false, false, false
	me, alive := ecs.Read[arena.Pos](w, v.Me())
	eye, nearest := ecs.Vec3(me).Add(ecs.Vec3{Z: 0.625}), float32(arena.NearRadius)
	ecs.Each2(w, func(e ecs.Entity, pos *arena.Pos, _ *arena.Stance) {
		line := ecs.Vec3(*pos).Sub(eye)
		if alive && e != v.Me() && line.Len() < nearest && ecs.AssetOf[arena.Map](w).Sees(eye, ecs.Vec3(*pos)) {
			x, y, z := float64(line.X), float64(line.Y), float64(line.Z)
			nearest, in.Rifle = line.Len(), true
			in.Yaw, in.Pitch = float32(math.Atan2(y, x)), float32(math.Atan2(z, math.Hypot(x, y)))
		}
	})
	return in
}

func TestAnAimbotIsFlaggedAndHonestBotsAreNot(t *testing.T) {
	m := sessiontest.New(t, arena.Game, sessiontest.Config{Seed: 1, Seats: *honestBots + 1, Link: "rtt=20ms..300ms,jitter=10ms,loss=5%"})
	file := stream(m)
	for i := range *honestBots {
		if i == *honestBots/4 {
			m.JoinAs("cheat", arena.Game, client.BotOf(aimbot))
		}
		m.Join(client.BotOf(arena.Bot))
	}
	m.Run(*honestPlay)
	assert.Equal(t, map[string][]string{"cheat": {"accuracy"}}, judge(t, *file, moderation.Limits{}))
	assert.Greater(t, len(judge(t, *file, moderation.Limits{Speed: 3, Accuracy: 1})), *honestBots/2, "the bots' speed is watched")

	t.Logf("%.0f bytes a second", float64(len(*file))/honestPlay.Seconds())
	for step := 0; testing.Verbose() && step < 4; step++ {
		speed, accuracy := 6+float32(step), 0.6+float32(step)/20
		t.Logf("of %d players, %d pass %.1f m/s and %d an accuracy of %.2f", *honestBots+1,
			len(judge(t, *file, moderation.Limits{Speed: speed, Accuracy: 1})), speed,
			len(judge(t, *file, moderation.Limits{Speed: 1000, Accuracy: accuracy})), accuracy)
	}
}

type Track struct {
	X, Y float32 `net:"min=-1000,max=1000,step=1/64"`
}

// sprint is a casual game whose runners keep to 5 m/s. Its bound must also allow for a fall.
func sprint(speed float32) *ecs.Game {
	return ecs.Define("sprint",
		ecs.Component[Track](ecs.ClientOwned), systems.Casual[Track](systems.Bounds{Speed: 20}), moderation.Plausible(moderation.Limits{Speed: 7}),
		ecs.OnJoin(func(w *ecs.World, s *ecs.Seat) { s.Control(w.Spawn(Track{})) }),
		ecs.Client(func(w *ecs.World) { ecs.Each(w, func(_ ecs.Entity, at *Track) { at.X += speed * w.Dt() }) }))
}

var sprintFlags = map[string][]string{"quick": {"speed"}, "wild": {"suspicion"}}

func TestSpeedCheatsAreFlaggedBesideARecording(t *testing.T) {
	m := sessiontest.New(t, sprint(5), sessiontest.Config{Seed: 1, Seats: 3, Link: "rtt=60ms,jitter=10ms,loss=5%"})
	file, recording := stream(m), m.Record()
	m.JoinAs("honest", sprint(5), client.Bot{})
	m.JoinAs("quick", sprint(12), client.Bot{})
	m.JoinAs("wild", sprint(100), client.Bot{})
	m.Run(8 * time.Second)
	recording.Verify()
	before := len(*file)
	m.Run(time.Second)
	assert.Greater(t, len(*file), before, "telemetry outlasts the recording")
	assert.Equal(t, sprintFlags, judge(t, *file, moderation.Limits{}))
	if _, err := os.Stat(sprintFixture); os.IsNotExist(err) {
		require.NoError(t, os.WriteFile(sprintFixture, *file, 0o600))
	}
}

func TestTelemetryOfVersionOneIsRead(t *testing.T) {
	file, err := os.ReadFile(sprintFixture)
	require.NoError(t, err)
	assert.Equal(t, sprintFlags, judge(t, file, moderation.Limits{}))

	_, size, _ := replay.ReadBatch(file)
	for cut := range size {
		_, _, err = replay.ReadBatch(file[:cut])
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
	file[size-1]++
	_, _, err = replay.ReadBatch(file)
	assert.ErrorContains(t, err, "checksum")
	file[4] = 2
	_, _, err = replay.ReadBatch(file)
	assert.ErrorContains(t, err, "version 2")
}

func TestTelemetryHoldsTheInputsThatARecordingDoes(t *testing.T) {
	m := newArena(t, 5)
	inputs := map[bool][][]int32{}
	for _, telemetry := range []bool{false, true} {
		replay.Record(m.World(), replay.Options{Telemetry: telemetry, Sink: func(b *replay.Block) bool {
			var r replay.Reader
			if r.Reset(b.Entries); telemetry {
				r.Reset(b.Batch().Entries)
			}
			for e, ok := r.Next(); ok; e, ok = r.Next() {
				if e.Kind == ecs.EntryInput {
					inputs[telemetry] = append(inputs[telemetry], append([]int32{int32(e.Seat)}, e.Lanes...))
				}
			}
			return true
		}})
	}
	m.Run(2 * time.Second)
	require.NotEmpty(t, inputs[true])
	assert.Equal(t, inputs[false], inputs[true])
}

// BenchmarkTelemetry reports what telemetry adds to the server's tick for 100 players. Two like matches, one with it,
// take turns to tick, and then swap it, so that neither the machine's drift nor their places in memory count.
func BenchmarkTelemetry(b *testing.B) {
	const turn = 60 // ticks
	twins := [2]*sessiontest.Match{newArena(b, 100), newArena(b, 100)}
	for _, m := range twins {
		m.Run(5 * time.Second)
	}
	var recorders [2]ecs.Journal
	for i, m := range twins {
		replay.Record(m.World(), replay.Options{Telemetry: true, Sink: discard})
		recorders[i] = m.World().Raw().Journal()
	}
	var added, whole [2]sessiontest.Cost
	for tick := 0; b.Loop(); tick++ {
		var took [2]time.Duration
		on := tick / turn % 2
		twins[on].World().Raw().SetJournal(recorders[on])
		twins[1-on].World().Raw().SetJournal(nil)
		for i, m := range twins {
			m.StepClients()
			start := time.Now()
			m.StepServer()
			took[i] = time.Since(start)
		}
		added[on].Ticks, whole[on].Ticks = append(added[on].Ticks, took[on]-took[1-on]), append(whole[on].Ticks, took[1-on])
	}
	if len(added[1].Ticks) == 0 {
		b.Skip("it needs more ticks than one turn: try -benchtime 3600x")
	}
	b.ReportMetric(float64(added[0].Quantile(0.5)+added[1].Quantile(0.5))/2, "added-ns/tick")
	b.ReportMetric(float64(whole[0].Mean()+whole[1].Mean())/2, "ns/op")
}
