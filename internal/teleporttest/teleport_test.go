//go:build unix

package teleporttest_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
)

var (
	kills = flag.Int("kills", 0, "adds so many teleports, each with a kill at a random moment")
	seed  = flag.Uint64("seed", 1, "chooses those moments")
)

// tour is a party of two that goes back and forth between two sessions, in each of which one player stays.
type tour struct {
	*site
	ann, bob *player
	// here is who stays where the party is.
	here, there *player
	trips       int
}

func TestTwoProcessesShareChatALeaderboardAndTheirPlayers(t *testing.T) {
	s := newSite(t)
	tour := &tour{site: s, here: s.join("tom", "town"), there: s.join("cat", "cave"), ann: s.join("ann", "town"), bob: s.join("bob", "town")}
	require.NotEqual(t, s.processOf(tour.here.SessionID), s.processOf(tour.there.SessionID))

	tour.resumeWhileTheDatabaseHangs()

	s.order(tour.ann, "find gold")
	assert.Equal(t, tour.ann.SessionID+"/gold <nil>", s.hear(tour.ann, "found "))

	s.order(tour.here, "say darn bats")
	s.order(tour.here, "hush")
	s.order(tour.here, "say unheard")
	s.census(tour.here)
	s.order(tour.ann, "say hello")
	s.hear(tour.there, "guest:ann: hello")
	assert.Equal(t, []string{"guest:tom: **** bats", "guest:ann: hello"}, tour.there.heard)

	s.order(tour.ann, "visit "+s.join("hal", "hut").SessionID)
	assert.Equal(t, "the destination is closed, or has no room for 2 more", s.hear(tour.ann, "failed: "))
	require.False(t, tour.settle())

	s.order(tour.ann, "enter cave")
	s.until(func() bool { return tour.ann.SessionID == tour.there.SessionID })
	require.True(t, tour.settle())

	require.True(t, tour.trapped("departure"), "the origin died after the decision, and before its commit")
	require.True(t, tour.trapped("arrival"), "the destination died as it seated the first")
	if *kills > 0 {
		require.False(t, tour.trapped("request"), "the origin died before it had stored the request")
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *kills {
		victim, delay := []*player{tour.here, tour.there}[random.IntN(2)], time.Duration(random.IntN(500))*time.Millisecond
		isOrigin := victim == tour.here
		t.Logf("origin %v, after %v: moved %v", isOrigin, delay, tour.struck(victim, delay))
	}
}

// resumeWhileTheDatabaseHangs checks that a player gets its seat though the gateway's look for a teleport is never answered.
func (t *tour) resumeWhileTheDatabaseHangs() {
	db, err := pgx.Connect(t.t.Context(), t.database)
	require.NoError(t.t, err)
	defer func() { _ = db.Close(t.t.Context()) }()
	_, err = db.Exec(t.t.Context(), `BEGIN; LOCK TABLE teleports`)
	require.NoError(t.t, err)
	began := time.Now()
	reply, err := remote.Gateway{URL: t.url}.Resume(t.t.Context(), t.here.SessionID, t.here.Reply.ResumeToken)
	require.NoError(t.t, err)
	assert.Equal(t.t, t.here.SessionID, reply.SessionID)
	t.t.Logf("a resume took %v while the database hung", time.Since(began))
}

// trapped teleports the party while a process is to die at a point, and reports whether it moved.
func (t *tour) trapped(point string) bool {
	trap := filepath.Join(t.traps, point)
	require.NoError(t.t, os.WriteFile(trap, nil, 0o600))
	t.order(t.ann, "visit "+t.there.SessionID)
	t.until(func() bool { _, err := os.Stat(trap); return err != nil })
	return t.settle()
}

// struck is trapped for a kill of a player's process, some time after the request.
func (t *tour) struck(victim *player, delay time.Duration) bool {
	pid, began := t.processOf(victim.SessionID), time.Now()
	t.order(t.ann, "visit "+t.there.SessionID)
	t.until(func() bool { return time.Since(began) > delay })
	t.kill(pid)
	return t.settle()
}

// settle waits out a teleport, and checks that each of the party has one seat, and progress and a score that count the trips made.
func (t *tour) settle() (moved bool) {
	t.census(t.ann)
	if moved = t.ann.SessionID != t.here.SessionID; moved {
		t.here, t.there, t.trips = t.there, t.here, t.trips+1
	}
	t.until(func() bool { return t.bob.SessionID == t.here.SessionID })
	t.census(t.bob)
	require.Regexp(t.t, fmt.Sprintf(`^\[ann%d bob%[1]d (tom|cat)0\]$`, t.trips), t.census(t.ann))
	require.Regexp(t.t, `^\[(tom|cat)0\]$`, t.census(t.there))
	require.Equal(t.t, fmt.Sprintf("[{guest:ann %d 1} {guest:bob %[1]d 1}] {guest:bob %[1]d 1} <nil>", t.trips), t.ask(t.bob, "board"))
	return moved
}
