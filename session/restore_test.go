package session_test

import (
	"flag"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestPlayersResumeAfterACrash(t *testing.T) {
	for name, c := range map[string]struct {
		link                 string
		rollback, down, back time.Duration
	}{
		"with a standby":    {"rtt=60ms,jitter=5ms,loss=1%", 50 * time.Millisecond, 300 * time.Millisecond, time.Second},
		"from a checkpoint": {lossy, 5 * time.Second, 3400 * time.Millisecond, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, sessiontest.Config{Link: c.link})
			tr.World().Raw().SetTick(1<<20 + 1) // past the wire's counters, and between frames
			players := tr.seat(30)
			checkpoint := tr.Checkpoint()
			tr.Run(c.rollback)
			tr.Crash()
			tr.Run(c.down)
			tr.Restore(checkpoint)
			assert.Equal(t, 30, tr.Session().Stats().Held)
			tr.Run(3 * time.Second)
			tr.assertPlaying(players...)
			var longest time.Duration
			for _, p := range players {
				longest = max(longest, p.Stats().LongestSilence)
				assert.EqualValues(t, 1, p.Stats().Resumes)
				assert.InDelta(t, c.rollback.Seconds()*60, p.Stats().MostTicksLost, 6)
			}
			t.Logf("the longest silence was %v", longest)
			assert.Less(t, longest, c.back)
			assert.Greater(t, longest, c.down)
			assert.Len(t, tr.hooks, 60, "each is away and back, once")
		})
	}
}

func TestAPlayerOnAVerySlowLinkResumesOnce(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: "rtt=1200ms"})
	p := tr.Join(hiker)
	tr.Run(6 * time.Second)
	tr.Restore(tr.Checkpoint())
	tr.Run(10 * time.Second)
	assert.Equal(t, client.Playing, p.State())
	assert.EqualValues(t, 1, p.Stats().Resumes)
}

func TestAResetKeepsHandlersAndForgetsWhatWasRolledBack(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	p := tr.seat(1)[0]
	told, screen := watchBoards(p, "old", "new"), p.View().World()
	p.OnReset = func() { *told = append(*told, "reset") }
	client.On(p.Client, func(note) { *told = append(*told, "note") })
	systems.NewReplica(tr.World(), "old", board{1})
	checkpoint := tr.Checkpoint()
	tr.World().Spawn(walker{})
	systems.NewReplica(tr.World(), "new", board{2})
	tr.Run(time.Second)
	*told = nil

	tr.Session().Abandon(tr.Now(), true)
	tr.Run(100 * time.Millisecond)
	require.Equal(t, client.Reconnecting, p.State(), "it is told, and need not wait for silence")
	require.NoError(t, client.Send(p.Client, note{Number: 1}))
	tr.Restore(checkpoint)
	tr.Run(2 * time.Second)
	ecs.Emit(tr.World(), note{})
	require.NoError(t, client.Send(p.Client, note{Number: 2}))
	tr.Run(time.Second)

	tr.assertPlaying(p)
	assert.Same(t, screen, p.View().World())
	assert.Equal(t, []string{"removed old", "removed new", "reset", "found old", "note"}, *told)
	assert.Equal(t, []uint32{2}, tr.notes["p1"])
}

func TestARestoreReleasesInputs(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	p := tr.seat(1)[0]
	p.Outage(time.Hour)
	tr.Restore(tr.Checkpoint())
	before := ecs.Get[walker](tr.World(), p.Seat().Controls()).Steps
	tr.Run(session.HoldTime - time.Second)
	assert.Equal(t, before, ecs.Get[walker](tr.World(), p.Seat().Controls()).Steps)
	tr.Run(2 * time.Second)
	assert.Equal(t, []string{"away p1", "leave p1"}, tr.hooks)
	assert.ErrorIs(t, p.Err(), transport.TimedOut)
}

func TestALatecomerGetsBackIntoAFullAndClosedMatch(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Seats: 3, Link: lossy})
	players := tr.seat(3)
	checkpoint := tr.Checkpoint()
	players[1].Leave()
	tr.Run(time.Second)
	players[1] = tr.seat(1)[0]
	body := players[0].View().Me()

	// A second crash comes before anyone is back.
	tr.Restore(checkpoint)
	tr.World().SetJoinable(false)
	tr.Step()
	tr.Restore(tr.Checkpoint())
	stranger := tr.Join(hiker)
	tr.Run(4 * time.Second)
	tr.assertPlaying(players...)
	assert.Equal(t, body, players[0].View().Me())
	assert.ElementsMatch(t, []string{"p1", "p3", "p4"}, tr.Session().Census().Seated)
	assert.ErrorIs(t, stranger.Err(), transport.NotJoinable)
}

func TestAPlayerKickedBeforeTheCheckpointStaysOut(t *testing.T) {
	for _, ago := range []time.Duration{time.Second, 57 * time.Second, 2 * time.Minute} {
		tr := newTrial(t, sessiontest.Config{})
		p := tr.seat(1)[0]
		p.Paused, p.Tap = true, func([]byte) bool { return false }
		p.Seat().Kick()
		tr.Run(ago)
		tr.Session().Census() // forgets expired tokens
		tr.Restore(tr.Checkpoint())
		tr.Run(2 * time.Second)
		tr.Session().Census()
		p.Paused, p.Tap = false, nil
		tr.Run(2 * time.Second)
		assert.Equal(t, client.Closed, p.State())
		assert.Empty(t, tr.Session().Census().Seated)
	}
}

func TestAPlayerWhoseServerDiesBeforeItConnectsStillJoins(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	checkpoint, p := tr.Checkpoint(), tr.Join(hiker)
	tr.Crash()
	tr.Run(4 * time.Second)
	require.Equal(t, client.Connecting, p.State())
	tr.Restore(checkpoint)
	tr.Run(2 * time.Second)
	tr.assertPlaying(p)
	assert.Zero(t, p.Stats().Resumes)
}

func TestAnEndedMatchIsFinal(t *testing.T) {
	l := newLab(t)
	game := walk(ecs.Server(func(w *ecs.World) {
		w.End("done")
		panic("boom")
	}))
	s := l.open("a", game)
	l.host.Tick(l.now)
	_, err := s.Ended()
	require.NoError(t, err)
	require.False(t, s.Abandoned())

	var image session.Image
	ending := l.open("b", game)
	ending.World().End("done")
	ending.Copy(&image)
	_, err = l.host.Restore(l.now, "a", game, image.Encode(nil))
	assert.ErrorIs(t, err, session.ErrEnded)
}

func TestCopyingAllocatesNothing(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	tr.seat(10)[0].Outage(time.Hour)
	tr.Run(11 * time.Second)
	var image session.Image
	assert.Zero(t, testing.AllocsPerRun(10, func() { tr.Session().Copy(&image) }))
	assert.False(t, image.Frozen())
}

var writeFixture = flag.Bool("write-image", false, "write the fixture of the present image format")

func TestTheFirstImageFormatStillRestores(t *testing.T) {
	const path = "testdata/version1.image"
	if *writeFixture {
		m := sessiontest.New(t, walk(), sessiontest.Config{})
		m.Join(hiker)
		away, gone := m.Join(hiker), m.Join(hiker)
		m.Run(time.Second)
		gone.Leave()
		away.Outage(time.Hour)
		m.Run(20 * time.Second)
		require.NoError(t, os.WriteFile(path, m.Checkpoint(), 0o600))
	}
	image, err := os.ReadFile(path)
	require.NoError(t, err)
	host := session.NewHost(session.Config{Logger: slog.New(slog.DiscardHandler)})
	s, err := host.Restore(time.Hour, "a", walk(), image)
	require.NoError(t, err)
	assert.EqualValues(t, 21*60, s.World().Tick())
	assert.ElementsMatch(t, []string{"p1", "p2"}, s.Census().Seated)
	assert.Len(t, s.Census().Spent, 3)
	host.Tick(time.Hour + 41*time.Second)
	assert.Equal(t, []string{"p1"}, s.Census().Seated, "p2's hold had 40 s left")

	for i := range image {
		_, err := host.Restore(time.Hour, "b", walk(), image[:i])
		require.Error(t, err)
		image[i] ^= 1
		_, err = host.Restore(time.Hour, "b", walk(), image)
		require.Error(t, err, "byte %d", i)
		image[i] ^= 1
	}
}
