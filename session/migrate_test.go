package session_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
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

// forbidRepeats fails the test if two of the server's packets to a player have one number, and so one nonce.
func forbidRepeats(t *testing.T, p *sessiontest.Player) {
	used := map[uint16]bool{}
	p.Tap = func(datagram []byte) bool {
		if !transport.IsHandshake(datagram) {
			number := binary.LittleEndian.Uint16(datagram[1:])
			require.False(t, used[number], "packet %d is sent twice", number)
			used[number] = true
		}
		return true
	}
}

func TestReliableEventsCrossMigrationsExactlyOnce(t *testing.T) {
	for seed, link := range []string{lossy, "rtt=150ms,jitter=20ms,loss=12%,dup=10%,reorder=20%"} {
		tr := newTrial(t, sessiontest.Config{Seed: uint64(seed), Link: link})
		players, heard := tr.seat(3), make([][]uint32, 3)
		for i, p := range players {
			forbidRepeats(t, p)
			client.On(p.Client, func(n note) { heard[i] = append(heard[i], n.Number) })
		}
		var sent []uint32
		for number := range uint32(600) {
			n := note{number, make([]byte, number%30/29*2500)}
			for _, p := range players {
				require.NoError(t, client.Send(p.Client, n))
				if number%2 == 0 {
					ecs.Emit(tr.World(), n, ecs.Only(p.Seat()))
				}
			}
			if sent = append(sent, number); number%2 == 1 {
				ecs.Emit(tr.World(), n)
			}
			if number%37 == 0 {
				tick := tr.World().Tick()
				tr.Migrate(50 * time.Millisecond)
				require.Equal(t, tick, tr.World().Tick())
			}
			tr.Step()
			tr.Step()
		}
		tr.Run(10 * time.Second)
		for i, p := range players {
			require.NoError(t, p.Err())
			assert.Equal(t, sent, heard[i])
			assert.Equal(t, sent, tr.notes[fmt.Sprint("p", i+1)])
			assert.Zero(t, p.Stats().Desyncs)
		}
		assert.Empty(t, tr.hooks)
	}
}

func TestAMigrationKeepsTheViewAndRemovesWhatIsGone(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: "rtt=60ms,jitter=5ms,loss=1%"})
	players := tr.seat(10)
	p, told := players[0], watchBoards(players[0], "stays", "goes")
	systems.NewReplica(tr.World(), "stays", board{1})
	systems.NewReplica(tr.World(), "goes", board{2})
	var doomed []ecs.Entity
	for range 200 {
		doomed = append(doomed, tr.World().Spawn(walker{}))
	}
	tr.Run(2 * time.Second)
	*told = nil

	for _, e := range doomed {
		tr.World().Despawn(e)
	}
	systems.ReplicaNamed[board](tr.World(), "goes").Destroy(tr.World())
	systems.ReplicaNamed[board](tr.World(), "stays").Write(tr.World()).Score = 7
	staying := walkers(tr.World())
	players[1].Roam()
	tr.Migrate(100 * time.Millisecond)
	for range 120 {
		tr.Step()
		require.Subset(t, walkers(p.View().World()), staying)
	}
	tr.assertPlaying(players...)
	score, _ := client.ReplicaOf[board](p.Client, "stays")
	assert.EqualValues(t, 7, score.Score)
	assert.Equal(t, []string{"removed goes"}, *told)
	for _, p := range players {
		assert.EqualValues(t, 1, p.Stats().Resumes)
		assert.Zero(t, p.Stats().MostTicksLost)
		if assert.Greater(t, p.Stats().LongestSilence, 100*time.Millisecond); p != players[1] { // who must prove a new address
			assert.Less(t, p.Stats().LongestSilence, 250*time.Millisecond)
		}
	}
}

func TestAMigrationCarriesHeldSeatsAndAnEndingMatch(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	players := tr.seat(2)
	players[1].Outage(time.Hour)
	tr.Run(55 * time.Second)
	tr.Migrate(0)
	tr.Run(6 * time.Second)
	assert.Equal(t, []string{"away p2", "leave p2"}, tr.hooks)

	endings := 0
	client.On(players[0].Client, func(ecs.Ended) { endings++ })
	tr.World().End("time is up")
	tr.Step()
	tr.Migrate(50 * time.Millisecond)
	tr.Run(4 * time.Second)
	assert.Equal(t, 1, endings)
	assert.ErrorIs(t, players[0].Err(), transport.SessionEnded)
}

func TestOnlyOneProcessUsesAFrozenImage(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: lossy})
	p := tr.seat(1)[0]
	forbidRepeats(t, p)
	var image session.Image
	tr.Session().Freeze(tr.Now(), &image)
	require.True(t, image.Frozen())

	// The target restores it, and loses the epoch.
	var sent mailbox
	target := session.NewHost(session.Config{Out: &sent})
	s, err := target.Restore(tr.Now(), "test", tr.World().Game(), image.Encode(nil))
	require.NoError(t, err)
	s.Hold(true)
	for range 3 {
		tr.Run(100 * time.Millisecond)
		target.Tick(tr.Now())
	}
	s.Abandon(tr.Now(), true)
	assert.Empty(t, sent.letters)

	tr.Session().Thaw()
	tr.Run(2 * time.Second)
	tr.assertPlaying(p)
	assert.Zero(t, p.Stats().Resumes)

	// Now the target wins, and the source has no more to say.
	source := tr.Session()
	source.Freeze(tr.Now(), &image)
	source.Abandon(tr.Now(), true)
	tr.Restore(image.Encode(nil))
	tr.Run(2 * time.Second)
	tr.assertPlaying(p)
	assert.False(t, bytes.Contains(tr.Checkpoint(), []byte(`"Keys"`)), "a checkpoint holds no keys")
}

func TestASlowMigrationStillResetsNobody(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{Link: "rtt=60ms"})
	p := tr.seat(1)[0]
	p.OnReset = func() { t.Error("the client was reset") }
	tr.Migrate(time.Second)
	tr.Run(3 * time.Second)
	tr.assertPlaying(p)
}

func TestAnotherSchemaHoldsTheSeatsOfAFrozenImage(t *testing.T) {
	tr := newTrial(t, sessiontest.Config{})
	tr.seat(2)
	var image session.Image
	tr.Session().Freeze(tr.Now(), &image)
	s, err := session.NewHost(session.Config{}).Restore(tr.Now(), "test", walk(), image.Encode(nil))
	require.NoError(t, err)
	assert.Equal(t, 2, s.Stats().Held)
}

func TestACasualPlayerIsNotSuspectedAfterAMoveOrARestore(t *testing.T) {
	m := sessiontest.New(t, casualRink, sessiontest.Config{Link: "rtt=60ms,jitter=5ms,loss=1%"})
	p := m.Join(skater)
	m.Run(3 * time.Second)
	for i := range time.Duration(10) {
		m.Migrate(i * 20 * time.Millisecond)
		checkpoint := m.Checkpoint()
		m.Run(2 * time.Second)
		require.Zero(t, p.Seat().Suspicion, "after migration %d", i)
		m.Restore(checkpoint)
		m.Run(3 * time.Second)
		require.Zero(t, p.Seat().Suspicion, "after restore %d", i)
	}
	assert.EqualValues(t, 20, p.Stats().Resumes)
}
