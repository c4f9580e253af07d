package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
)

func TestThePoolIsKeptWarm(t *testing.T) {
	w := newWorld(t)
	w.pool.Warm, w.bootTime = 3, 20*time.Second
	m := w.manage(w)
	w.pass(time.Minute)
	assert.Equal(t, 3, w.provided, "those that boot are counted on")
	w.play(m, "1")
	w.servers[2].gone = true
	w.pass(30 * time.Second)
	assert.Equal(t, 3, m.Stats().Warm)
	assert.Equal(t, 5, w.provided)
}

func TestAProcessThatNeverReportsIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.bootTime = time.Minute
	m := w.manage(w)
	w.pass(10 * time.Second)
	w.booting = nil
	w.pass(3 * time.Minute)
	assert.Equal(t, 2, m.Stats().Warm)
}

func TestThePoolGrowsWithARushAndShrinksAfter(t *testing.T) {
	w := newWorld(t)
	w.bootTime = 10 * time.Second
	m := w.manage(w)
	for range 100 {
		for w.pass(time.Second); m.Stats().Warm > 0 && len(w.matches) < 100; w.pass(fleet.StepPeriod) {
			w.play(m, "1")
		}
	}
	require.Len(t, w.matches, 100, "a pool of two would take over eight minutes")
	for _, playing := range w.matches {
		playing.ended = true
	}
	w.pass(time.Minute)
	assert.Len(t, w.living(), 2)
	assert.Zero(t, m.Stats().Deaths)
}

func TestSessionsPackOntoFewHostsAndTheEmptyOnesGo(t *testing.T) {
	w := newWorld(t)
	w.pool.Warm = 3
	m, hosts := w.manage(w), map[*server]string{}
	for i := range 18 {
		host := fmt.Sprint("host", i%3)
		hosts[w.boot(host)] = host
	}
	w.pass(2 * time.Second)
	busy := w.play(w.servers[1], "1")
	for range 2 {
		w.pass(2 * time.Second)
		assert.Equal(t, hosts[busy.server], hosts[w.play(m, "1").server])
	}
	w.pass(20 * time.Second)
	assert.Equal(t, 3, m.Stats().Hosts, "a short surplus is kept")
	w.pass(20 * time.Second)
	assert.Equal(t, 1, m.Stats().Hosts)
	assert.Len(t, w.living(), 6)
}

func TestTheCalendarWarmsOnlyItsRegionAndItsTime(t *testing.T) {
	w := newWorld(t)
	at := w.now.Add(31 * time.Minute)
	w.pool.Launches = []fleet.Launch{{At: at, Sessions: 6, For: control.Duration(time.Minute)}, {At: at, Region: "us", Sessions: 50}}
	m := w.manage(w)
	w.pass(55 * time.Second)
	assert.Equal(t, 2, m.Stats().Warm)
	w.pass(10 * time.Second)
	assert.Equal(t, 6, m.Stats().Warm)
	w.pass(30 * time.Minute)
	w.play(m, "1")
	w.pass(10 * time.Second)
	assert.Equal(t, 5, m.Stats().Warm, "running sessions count towards the plan")
	w.pass(2 * time.Minute)
	assert.Equal(t, 2, m.Stats().Warm)
}

func TestOneReplicaScalesAndAnotherTakesOver(t *testing.T) {
	w := newWorld(t)
	first, second := w.manage(w), w.manage(w)
	w.pass(10 * time.Second)
	assert.Equal(t, 2, w.provided)
	assert.NotSame(t, w.play(first, "1").server, w.play(second, "1").server)
	w.managers = w.managers[1:]
	w.pass(7 * time.Second)
	assert.Equal(t, 2, second.Stats().Warm)
	assert.Equal(t, 4, w.provided)
}

func TestARestartedManagerAdoptsTheFleet(t *testing.T) {
	w := newWorld(t)
	m := w.manage(w)
	w.pass(10 * time.Second)
	playing := w.play(m, "1")
	w.pass(10 * time.Second)
	w.managers = nil
	w.pass(time.Minute)
	m = w.manage(w)
	w.pass(time.Minute)
	assert.True(t, w.routed(playing))
	assert.Equal(t, 1, m.Stats().Sessions)
	assert.Equal(t, 3, w.provided)
	assert.Len(t, w.living(), 3)
}

func TestOldMatchesFinishWhileNewOnesStartOnANewBuild(t *testing.T) {
	w := newWorld(t)
	m := w.manage(w)
	versions := func() string {
		text, err := w.registry.Get(t.Context(), control.VersionsKey("eu", "game"))
		require.NoError(t, err)
		return text
	}
	w.pass(10 * time.Second)
	old := w.play(m, "1")
	w.version, w.built = "2", w.now
	w.boot("a")
	w.pass(10 * time.Second)
	assert.JSONEq(t, `["2","1"]`, versions())
	assert.Len(t, w.living(), 3, "idle servers of the old build have been replaced")
	assert.False(t, old.ended)
	require.ErrorIs(t, m.Allocate(t.Context(), w.spec("1")), control.ErrNoCapacity)
	w.play(m, "2")
	old.ended = true
	w.pass(5 * time.Second)
	assert.True(t, old.server.gone)
	assert.JSONEq(t, `["2"]`, versions())
}

func TestCopiesOfABuildDoNotRetireEachOther(t *testing.T) {
	w := newWorld(t)
	m := w.manage(nil)
	for _, host := range []string{"a", "b"} {
		w.built = w.built.Add(time.Minute)
		w.boot(host, func(c *fleet.AgentConfig) { c.Process.Digest = "same" })
	}
	w.pass(time.Minute)
	assert.Len(t, w.living(), 2)
	assert.Equal(t, 2, m.Stats().Warm)
}

// BenchmarkStep reads the heartbeats of 10,000 processes from a registry in memory. A step has 500 ms.
func BenchmarkStep(b *testing.B) {
	w := newWorld(b)
	m := w.manage(nil)
	for i := range 10_000 {
		w.play(w.boot(fmt.Sprint("host", i/100)), "1")
	}
	w.pass(time.Second)
	for b.Loop() {
		m.Step(b.Context())
	}
}
