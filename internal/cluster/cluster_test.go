package cluster_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/cli"
	"github.com/tickwire/tickwire/internal/cluster"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/tooltest"
)

// patience bounds waits that take a few seconds on an idle machine.
const patience = 40 * time.Second

// TestMain makes this binary the game's too, for the processes that a cluster starts.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		cli.Main(cli.Fixed(game, client.BotOf(arena.Bot)))
	}
	tooltest.SideBySide()
	m.Run()
}

var game = arena.Game.With(ecs.Server(hang))

// hangVariable names a file. A game server that finds it removes it, and hangs.
const hangVariable = "TICKWIRE_TEST_HANG"

func hang(*ecs.World) {
	if file := os.Getenv(hangVariable); file != "" && os.Remove(file) == nil {
		select {}
	}
}

// match is a cluster with players in it.
type match struct {
	*cluster.Cluster
	t       testing.TB
	players []*player
	joins   int
	dir     string
}

type player struct {
	*remote.Conn
	snapshots uint64
	heard     time.Time
	// gap is the longest time without a snapshot.
	gap time.Duration
}

func startMatch(t testing.TB, players int) *match { return startMatchWith(t, players, server.Config{}) }

func startMatchWith(t testing.TB, players int, config server.Config) *match {
	tooltest.Need(t, "redis-server")
	program, err := os.Executable()
	require.NoError(t, err)
	config.Seats = players
	dir := t.TempDir()
	running, err := cluster.Start(t.Context(), cluster.Plan{Program: program, Dir: dir, Config: config})
	require.NoError(t, err)
	t.Cleanup(func() {
		running.Stop()
		logs, _ := filepath.Glob(filepath.Join(dir, "fleet-*.log"))
		for i := 0; t.Failed() && i < len(logs); i++ {
			text, _ := os.ReadFile(logs[i])
			t.Logf("%s", text)
		}
	})
	m := &match{Cluster: running, t: t, dir: dir}
	m.seat(m.Member("gateway-1").URL, players)
	return m
}

func (m *match) seat(url string, players int) {
	t := m.t
	for i := range players {
		conn, err := remote.Dial(t.Context(), remote.Config{URL: url, Game: arena.Game, Player: fmt.Sprint("p", i)})
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		m.players = append(m.players, &player{Conn: conn})
		m.playUntil(conn.Joined)
	}
}

// playUntil returns how long it played. Nobody may lose a connection meanwhile.
func (m *match) playUntil(done func() bool) time.Duration {
	m.t.Helper()
	began := time.Now()
	for ; !done(); time.Sleep(5 * time.Millisecond) {
		require.Less(m.t, time.Since(began), patience)
		for _, p := range m.players {
			p.Poll()
			require.NoError(m.t, p.Err())
			if seen := p.Stats().Snapshots; seen > p.snapshots {
				if p.snapshots > 0 {
					p.gap = max(p.gap, time.Since(p.heard))
				}
				p.snapshots, p.heard = seen, time.Now()
			}
		}
	}
	return time.Since(began)
}

// play goes on until everyone has had so long's worth of snapshots, and returns the longest that anyone went without.
func (m *match) play(span time.Duration) (gap time.Duration) {
	goals := map[*player]uint64{}
	for _, p := range m.players {
		goals[p] = p.snapshots + uint64(span.Seconds()*float64(arena.Game.Rates().Replicate))
	}
	for p, goal := range goals {
		m.playUntil(func() bool { return p.snapshots >= goal })
	}
	for _, p := range m.players {
		gap, p.gap = max(gap, p.gap), 0
		assert.Zero(m.t, p.Stats().Desyncs)
	}
	return gap
}

// join asks again and again, while the match goes on, until a gateway gives a seat.
func (m *match) join(id string, pings map[string]float64) (reply remote.JoinReply, took time.Duration) {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	placed := make(chan remote.JoinReply, 1)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
			if reply, err := remote.Join(ctx, m.Member("gateway-1").URL, remote.JoinRequest{ExperienceID: "arena", PlayerID: id, Pings: pings}); err == nil {
				placed <- reply
				return
			}
		}
	}()
	took = m.playUntil(func() bool { return len(placed) > 0 })
	return <-placed, took
}

// outage kills members for longer than a heartbeat holds. It returns the players' longest gap, and how long after the return a join needed.
func (m *match) outage(names ...string) (gap, rejoin time.Duration) {
	for _, name := range names {
		m.Member(name).Kill()
	}
	gap = m.play(4 * time.Second)
	for _, name := range names {
		require.NoError(m.t, m.Revive(m.Member(name)))
	}
	m.joins++
	_, rejoin = m.join(fmt.Sprint("newcomer", m.joins), nil)
	return max(gap, m.play(time.Second/2)), rejoin
}

// loseEdge kills an edge that carries players, and returns the players' longest gap.
func (m *match) loseEdge() time.Duration {
	for _, edge := range m.Members {
		if edge.UDP != "" && !strings.Contains(metrics(m.t, edge), "tickwire_edge_flows 0\n") {
			m.play(time.Second / 4)
			edge.Kill()
			defer func() { require.NoError(m.t, m.Revive(edge)) }()
			return m.play(time.Second)
		}
	}
	require.Fail(m.t, "no edge carries a player")
	return 0
}

func metrics(t testing.TB, m *cluster.Member) string {
	response, err := http.Get(m.Admin + "/metrics")
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(page)
}

var outages = [][]string{{"gateway-1", "gateway-2"}, {"fleet-us-east", "fleet-eu-west"}, {"redis"}}

func TestAMatchOutlivesEveryOtherRole(t *testing.T) {
	t.Parallel()
	m := startMatch(t, 3)
	reply, _ := m.join("traveller", map[string]float64{"us-east": 120, "eu-west": 15})
	assert.Equal(t, "eu-west", reply.Region)
	assert.Contains(t, []string{m.Member("edge-eu-west-1").UDP, m.Member("edge-eu-west-2").UDP}, reply.EdgeAddr)

	m.loseEdge()
	for _, names := range outages {
		m.outage(names...)
	}
	again, _ := m.join("p0", nil)
	assert.Equal(t, m.players[0].SessionID, again.SessionID, "Redis came back empty, and still nobody gets a second seat")

	manual, err := os.ReadFile("../../docs/metrics.md")
	require.NoError(t, err)
	for _, member := range m.Members[1:] {
		page := metrics(t, member)
		assert.NotRegexp(t, `tickwire_fleet_deaths_total\S* [1-9]`, page, "an outage is no death")
		for line := range strings.Lines(page) {
			if name, found := strings.CutPrefix(line, "# TYPE tickwire_"); found {
				assert.Contains(t, string(manual), "`"+strings.Fields(name)[0])
			}
		}
	}
}

// BenchmarkOutages reports the worst gap between snapshots, and time until a join works, for each role that is killed.
func BenchmarkOutages(b *testing.B) {
	m, worst := startMatch(b, 100), map[string]time.Duration{}
	for b.Loop() {
		m.play(time.Second)
		worst["edge-gap"] = max(worst["edge-gap"], m.loseEdge())
		for _, names := range outages {
			role, _, _ := strings.Cut(names[0], "-")
			gap, rejoin := m.outage(names...)
			worst[role+"-gap"], worst[role+"-join"] = max(worst[role+"-gap"], gap), max(worst[role+"-join"], rejoin)
		}
	}
	for name, span := range worst {
		b.ReportMetric(span.Seconds(), "s/"+name)
	}
}
