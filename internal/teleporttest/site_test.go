//go:build unix

package teleporttest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/internal/cluster"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
	"github.com/tickwire/tickwire/internal/tooltest"
)

// patience bounds waits that take a few seconds on an idle machine.
const patience = 40 * time.Second

// site is a cluster with players in it.
type site struct {
	t          *testing.T
	url, traps string
	database   string
	registry   registry.Registry
	players    []*player
	questions  int
}

type player struct {
	*remote.Conn
	heard []string
}

func newSite(t *testing.T) *site {
	tooltest.Need(t, "redis-server")
	program, err := os.Executable()
	require.NoError(t, err)
	s, dir, far := &site{t: t, traps: t.TempDir()}, t.TempDir(), control.Duration(time.Minute)
	t.Setenv(trapsVariable, s.traps)
	var config server.Config
	config.Database, config.Regions, config.Pool = tooltest.Postgres(t).URL, []control.Region{{Name: "eu"}}, fleet.Pool{Warm: 2}
	s.database = config.Database
	config.Experiences = []control.Experience{{ID: "town", MaxRTT: far}, {ID: "cave", MaxRTT: far}, {ID: "hut", MaxPlayers: 2, MaxRTT: far}}
	running, err := cluster.Start(t.Context(), cluster.Plan{Program: program, Dir: dir, Config: config})
	require.NoError(t, err)
	t.Cleanup(func() {
		if running.Stop(); t.Failed() {
			text, _ := os.ReadFile(filepath.Join(dir, "fleet-eu.log"))
			t.Logf("%s", text)
		}
	})
	config = server.Config{}
	_, err = settings.Of(&config).Load(settings.Sources{File: running.ConfigFile})
	require.NoError(t, err)
	redis, err := registry.OpenRedis(config.Redis)
	require.NoError(t, err)
	t.Cleanup(func() { _ = redis.Close() })
	s.url, s.registry = running.Member("gateway-1").URL, redis
	return s
}

func (s *site) join(name, experience string) *player {
	conn, err := remote.Dial(s.t.Context(), remote.Config{URL: s.url, Game: game, Player: name, Experience: experience})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	p := &player{Conn: conn}
	client.On(conn.Client, func(answer Answer) { p.heard = append(p.heard, answer.Text) })
	s.players = append(s.players, p)
	s.until(conn.Joined)
	return p
}

// until plays on. Nobody may lose a connection meanwhile.
func (s *site) until(done func() bool) {
	s.t.Helper()
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		require.Less(s.t, time.Since(began), patience)
		for _, p := range s.players {
			p.Poll()
			require.NoError(s.t, p.Err())
		}
	}
}

func (s *site) order(p *player, text string) {
	p.heard = nil
	require.NoError(s.t, client.Send(p.Client, Order{text}))
}

func (p *player) hasHeard(prefix string) (rest string, ok bool) {
	at := slices.IndexFunc(p.heard, func(text string) bool { return strings.HasPrefix(text, prefix) })
	if at < 0 {
		return "", false
	}
	return p.heard[at][len(prefix):], true
}

// hear waits for an answer with a prefix, and returns the rest of it.
func (s *site) hear(p *player, prefix string) (rest string) {
	s.t.Helper()
	s.until(func() (ok bool) { rest, ok = p.hasHeard(prefix); return ok })
	return rest
}

// ask repeats an order until it is answered, since a reset drops those that are under way.
func (s *site) ask(p *player, text string) (answer string) {
	s.t.Helper()
	s.order(p, text)
	resumes := p.Stats().Resumes
	s.until(func() (ok bool) {
		if answer, ok = p.hasHeard(text + " "); !ok && p.Stats().Resumes > resumes {
			resumes = p.Stats().Resumes
			s.order(p, text)
		}
		return ok
	})
	return answer
}

// census returns who is in a player's session, with the trips in their progress, once no work is pending there.
func (s *site) census(p *player) string {
	s.t.Helper()
	for began := time.Now(); ; {
		require.Less(s.t, time.Since(began), patience)
		s.questions++
		if present, idle := strings.CutPrefix(s.ask(p, fmt.Sprint("census ", s.questions)), "0 "); idle {
			return present
		}
	}
}

// processOf returns the id of the cluster's process that runs a session.
func (s *site) processOf(session string) (pid int) {
	s.until(func() bool {
		route, err := control.Find(s.t.Context(), s.registry, session)
		require.NoError(s.t, err)
		all, err := fleet.List(s.t.Context(), s.registry, "eu")
		require.NoError(s.t, err)
		for _, p := range all {
			if route != nil && p.URL == route.Process {
				pid = p.PID
			}
		}
		return pid != 0
	})
	return pid
}

func (s *site) kill(pid int) { require.NoError(s.t, syscall.Kill(pid, syscall.SIGKILL)) }
