//go:build unix

package cluster_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
	"github.com/tickwire/tickwire/internal/tooltest"
	"github.com/tickwire/tickwire/session/replay"
)

// cost is the worst that a loss of their server did to any player.
type cost struct {
	silence time.Duration
	ticks   uint64
}

// fleetMatch is a match in one region, on PostgreSQL.
type fleetMatch struct {
	*match
	registry registry.Registry
}

func startFleetMatch(t testing.TB, players int, standby bool, recordDir string) fleetMatch {
	m := startMatchWith(t, players, server.Config{
		Record: recordDir != "", RecordDir: recordDir,
		Recovery:    server.Recovery{Database: tooltest.Postgres(t).URL},
		Cluster:     server.Cluster{Regions: []control.Region{{Name: "eu"}}, Pool: fleet.Pool{Warm: 3}},
		Experiences: []control.Experience{{ID: "arena", Standby: standby, MaxRTT: control.Duration(time.Minute)}},
	})
	var config server.Config
	_, err := settings.Of(&config).Load(settings.Sources{File: m.ConfigFile})
	require.NoError(t, err)
	redis, err := registry.OpenRedis(config.Redis)
	require.NoError(t, err)
	t.Cleanup(func() { _ = redis.Close() })
	return fleetMatch{m, redis}
}

// find waits for a game server of the cluster that passes a test.
func (m fleetMatch) find(wanted func(fleet.Process) bool) (found fleet.Process) {
	m.playUntil(func() bool {
		all, err := fleet.List(m.t.Context(), m.registry, "eu")
		require.NoError(m.t, err)
		at := slices.IndexFunc(all, func(p fleet.Process) bool { return running(p.PID) && wanted(p) })
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

func running(pid int) bool { return syscall.Kill(pid, 0) == nil }

func (m fleetMatch) route() control.Route {
	route, err := control.Find(m.t.Context(), m.registry, m.players[0].SessionID)
	require.NoError(m.t, err)
	require.NotNil(m.t, route)
	return *route
}

func (m fleetMatch) primary() fleet.Process {
	return m.find(func(p fleet.Process) bool { return p.URL == m.route().Process })
}

func (m fleetMatch) standby() fleet.Process {
	// A heartbeat from before this call may tell of a stream that has since ended, so two more must follow it.
	primary, first := m.primary(), map[string]uint64{}
	standby := m.find(func(p fleet.Process) bool {
		first[p.ID] = cmp.Or(first[p.ID], p.Beat)
		return p.Beat >= first[p.ID]+2 && p.Spares > 0 && p.ID != primary.ID
	})
	m.play(time.Second / 4)
	return standby
}

// survive does something to the match's server, and plays until everyone is back.
func (m *match) survive(blow func()) (c cost) {
	m.play(time.Second / 10)
	resumes := map[*player]uint64{}
	for _, p := range m.players {
		resumes[p] = p.Stats().Resumes
	}
	blow()
	for p, before := range resumes {
		m.playUntil(func() bool { return p.Stats().Resumes > before && p.State() == client.Playing })
	}
	c.silence = m.play(time.Second / 4)
	for _, p := range m.players {
		c.ticks = max(c.ticks, p.Stats().MostTicksLost)
	}
	return c
}

func (m *match) signal(pid int, signal syscall.Signal) func() {
	return func() { require.NoError(m.t, syscall.Kill(pid, signal)) }
}

// pause stops a game server until the function that it returns is called, or the test ends.
func (m *match) pause(pid int) (blow, revive func()) {
	m.t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	return m.signal(pid, syscall.SIGSTOP), m.signal(pid, syscall.SIGCONT)
}

// drain runs the command of that name, and returns the function that waits for it.
func (m fleetMatch) drain(id string) (wait func()) {
	command, ended := exec.CommandContext(m.t.Context(), os.Args[0], "drain", "--config", m.ConfigFile, id), make(chan string, 1)
	go func() {
		out, err := command.CombinedOutput()
		ended <- fmt.Sprint(string(out), err)
	}()
	return func() {
		m.playUntil(func() bool { return len(ended) > 0 })
		assert.Contains(m.t, <-ended, id+" has exited\n<nil>")
	}
}

func TestAMatchOutlivesItsGameServer(t *testing.T) {
	t.Parallel()
	replays := t.TempDir()
	m := startFleetMatch(t, 3, false, replays)

	first, exited := m.primary(), func() {}
	assert.Zero(t, m.survive(func() { exited = m.drain(first.ID) }).ticks, "a migration loses no tick")
	exited()
	assert.EqualValues(t, 2, m.route().Epoch)

	m.playUntil(func() bool { return len(recordings(t, replays)) == 2 })
	files := recordings(t, replays)
	assert.Equal(t, files[0].Last(), files[1].First(), "the recording goes on where the migration left it")

	m.survive(m.signal(m.primary().PID, syscall.SIGKILL))
	assert.EqualValues(t, 3, m.route().Epoch)

	paused := m.primary()
	blow, revive := m.pause(paused.PID)
	m.survive(blow)
	revive()
	m.find(func(p fleet.Process) bool { return p.ID == paused.ID && len(p.Sessions) == 0 })
	m.play(time.Second / 4)
	assert.NotEqual(t, paused.URL, m.route().Process)
	assert.EqualValues(t, 4, m.route().Epoch)
}

// recordings verifies those in a directory that hold a tick, and returns them in order of play.
func recordings(t *testing.T, dir string) (files []*replay.File) {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		if file, err := replay.Open(content); err == nil {
			assert.NoError(t, replay.Verify(game, content))
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b *replay.File) int { return cmp.Compare(a.First(), b.First()) })
	return files
}

func TestAStandbyTakesOverWithNoManager(t *testing.T) {
	t.Parallel()
	m := startFleetMatch(t, 3, true, "")

	lost := m.standby()
	m.signal(lost.PID, syscall.SIGKILL)()
	m.playUntil(func() bool { return !running(lost.PID) })

	slow, next := m.primary(), m.standby()
	blow, revive := m.pause(slow.PID)
	m.survive(blow)
	revive()
	assert.Equal(t, next.URL, m.route().Process)
	m.find(func(p fleet.Process) bool { return p.ID == slow.ID && len(p.Sessions) == 0 })

	leaving := m.primary()
	m.survive(m.signal(leaving.PID, syscall.SIGTERM))
	m.playUntil(func() bool { return !running(leaving.PID) })

	next = m.standby()
	m.Member("fleet-eu").Kill()
	m.survive(m.signal(m.primary().PID, syscall.SIGKILL))
	assert.Equal(t, next.URL, m.route().Process)
}

// benchmarkLoss reports the worst cost of a blow to 100 players. Each comes at another point between two checkpoints.
func benchmarkLoss(b *testing.B, m *match, prepare func() (blow func())) {
	var worst cost
	for round := 0; b.Loop(); round++ {
		m.play(5*time.Second + time.Duration(round%5)*time.Second)
		c := m.survive(prepare())
		worst = cost{max(worst.silence, c.silence), max(worst.ticks, c.ticks)}
	}
	b.ReportMetric(float64(len(m.players)), "resumed")
	b.ReportMetric(worst.silence.Seconds(), "s-silent")
	b.ReportMetric(float64(worst.ticks), "ticks-lost")
}

func BenchmarkRecovery(b *testing.B) {
	for _, loss := range []struct {
		name    string
		standby bool
		signal  syscall.Signal
	}{{"kill", false, syscall.SIGKILL}, {"standby", true, syscall.SIGKILL}, {"migration", false, syscall.SIGTERM}} {
		b.Run(loss.name, func(b *testing.B) {
			m := startFleetMatch(b, 100, loss.standby, "")
			benchmarkLoss(b, m.match, func() func() { return m.signal(m.primary().PID, loss.signal) })
		})
	}
	b.Run("serve", func(b *testing.B) {
		s := startServe(b, 100)
		benchmarkLoss(b, s.match, func() func() { return s.restart(syscall.SIGKILL) })
	})
}
