package session_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestAShortOutageLeavesAClientUntouched(t *testing.T) {
	for seed := range uint64(10) {
		tr := newTrial(t, sessiontest.Config{Seed: seed, Link: "rtt=60ms,jitter=5ms"})
		p := tr.seat(1)[0]
		// The gateway answers all the while, as when only an edge has died.
		p.SetLink("loss=100%")
		tr.Run(800 * time.Millisecond)
		require.Equal(t, client.Reconnecting, p.State())
		p.SetLink("rtt=60ms,jitter=5ms")
		tr.Run(2 * time.Second)
		tr.assertPlaying(p)
		assert.Zero(t, p.Stats().Resumes)
		assert.Empty(t, tr.hooks)
	}
}

func TestASeatIsHeldThroughALongOutage(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	p := tr.seat(2)[0]
	body := p.View().Me()
	p.Outage(55 * time.Second)
	tr.Run(12 * time.Second)
	steps := ecs.Get[walker](tr.World(), body).Steps
	tr.Run(40 * time.Second)
	assert.Equal(t, steps, ecs.Get[walker](tr.World(), body).Steps, "its input is released")
	assert.ElementsMatch(t, []string{"p1", "p2"}, tr.Session().Census().Seated)
	assert.Equal(t, [2]int{1, 1}, [2]int{tr.Session().Stats().Players, tr.Session().Stats().Held})
	assert.False(t, p.Seat().Connected())

	tr.Run(7 * time.Second)
	tr.assertPlaying(p)
	assert.Equal(t, body, p.View().Me())
	assert.Equal(t, []string{"away p1", "back p1"}, tr.hooks)
	assert.EqualValues(t, 1, p.Stats().Resumes)
	assert.Zero(t, p.Stats().MostTicksLost)
}

func TestAHeldSeatIsFreed(t *testing.T) {
	for name, free := range map[string]func(*trial, *sessiontest.Player){
		"by a kick":      func(_ *trial, p *sessiontest.Player) { p.Seat().Kick() },
		"by an eviction": func(tr *trial, _ *sessiontest.Player) { tr.Session().Evict(tr.Now(), "p1", 0) },
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, sessiontest.Config{})
			p := tr.seat(1)[0]
			p.Outage(12 * time.Second)
			tr.Run(11 * time.Second)
			free(tr, p)
			tr.Run(4 * time.Second)
			assert.Equal(t, []string{"away p1", "leave p1"}, tr.hooks)
			assert.ErrorIs(t, p.Err(), transport.SeatLost)
		})
	}
}

func TestAWrongTokenChangesNothing(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	p := tr.seat(1)[0]
	expired := tr.Token("p1")
	tr.Run(time.Minute)
	p.Outage(11 * time.Second)
	tr.Run(11 * time.Second)
	forged, stolen := tr.Token("p1"), tr.Token("p1")
	forged.Sealed[20]++
	stolen.Secret = transport.Secret{}
	p.Paused = true
	for _, wrong := range []transport.Token{forged, stolen, expired} {
		thief := tr.JoinAs("p1", tr.World().Game(), hiker)
		thief.Client = client.New(client.Config{Game: tr.World().Game(), Token: wrong, Out: thief.Uplink()})
		tr.Run(time.Second)
		require.Error(t, thief.Err())
	}
	assert.Equal(t, []string{"away p1"}, tr.hooks)
	p.Paused = false
	tr.Run(3 * time.Second)
	tr.assertPlaying(p)
}

func TestAJoinWaitsForItsPreparation(t *testing.T) {
	asked := map[string]int{}
	tr := newTrial(t, sessiontest.Config{Link: lossy, Prepare: func(_ *session.Session, player string) (bool, error) {
		if asked[player]++; asked[player] > 20 && player == "p2" {
			return false, errors.New("the database is down")
		}
		return asked[player] > 20, nil
	}})
	players := tr.seat(2)
	require.Empty(t, tr.Session().Census().Seated)
	tr.Run(3 * time.Second)
	tr.assertPlaying(players[0])
	assert.ErrorIs(t, players[1].Err(), transport.NoProgress)

	tr.Restore(tr.Checkpoint())
	tr.Run(3 * time.Second)
	tr.assertPlaying(players[0])
	assert.Equal(t, 21, asked["p1"], "a held seat needs no preparation")
}

func TestAHeldSessionNeitherTicksNorSpeaks(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	players := tr.seat(2)
	tr.Session().Hold(true)
	tr.Step()
	tick, heard, newcomer := tr.World().Tick(), players[0].Stats().PacketsIn, tr.Join(hiker)
	tr.Session().Evict(tr.Now(), "p2", 0)
	tr.Run(3 * time.Second)
	assert.Equal(t, tick, tr.World().Tick())
	assert.Equal(t, heard, players[0].Stats().PacketsIn)
	assert.Empty(t, tr.hooks)

	tr.Session().Hold(false)
	tr.Run(3 * time.Second)
	tr.assertPlaying(players[0], newcomer)
	assert.Equal(t, []string{"leave p2", "join p3"}, tr.hooks)
}

func TestHeldSeatsAndTakeoversReplay(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	players := tr.seat(3)
	tr.Restore(tr.Checkpoint())
	recording := tr.Record()
	tr.Run(2 * time.Second)
	players[0].Outage(12 * time.Second)
	tr.Run(15 * time.Second)
	tr.assertPlaying(players...)
	recording.Verify()
}

func TestAHostNamesTheSessionWhoseCodeRuns(t *testing.T) {
	l := newLab(t)
	var seen []string
	for _, id := range []string{"a", "b"} {
		l.open(id, walk(ecs.Server(func(*ecs.World) { seen = append(seen, l.host.Running().ID()) })))
	}
	l.host.Tick(l.now)
	assert.Equal(t, []string{"a", "b"}, seen)
	assert.Nil(t, l.host.Running())
}

func TestMigrationsDoNotProlongASilentPlayersSeat(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	p := tr.seat(1)[0]
	p.Outage(time.Hour)
	for range 8 {
		tr.Run(session.HoldTime / 8)
		tr.Migrate(0)
	}
	tr.Run(time.Second)
	assert.Equal(t, []string{"away p1", "leave p1"}, tr.hooks)
}
