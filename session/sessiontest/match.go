// Package sessiontest runs a session and its clients in memory, in virtual time
// and from a seed. They are the real ones: every packet is sealed, and crosses a
// simulated link. A minute of play takes a moment, and repeats exactly.
package sessiontest

import (
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/progress"
	"github.com/tickwire/tickwire/systems/rewind"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// epoch is when virtual time starts.
	epoch     = 500_000 * time.Hour
	tokenLife = time.Minute
)

// TB is the part of [testing.TB] that a match needs.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Config sets up a [Match]. The zero value is 100 seats on perfect links.
type Config struct {
	Seed  uint64
	Seats int
	// Settings and Roster are as Match and Roster in [ecs.Settings]. [Match.Join] names players "p1", "p2" and so on.
	Settings string
	Roster   []ecs.Player
	// Link is every player's path to the server, as for [link.Parse]. A range of
	// round-trip times is spread over the seats.
	Link string
	// Prepare is as in [session.Config].
	Prepare func(s *session.Session, player string) (ready bool, err error)
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Match is one session and the players who have joined it.
type Match struct {
	// Period is the virtual time from one of the server's ticks to the next.
	// Lengthen it to simulate an overloaded server.
	Period time.Duration

	server
	t       TB
	game    *ecs.Game
	link    link.Spec
	random  *rand.ChaCha8
	players []*Player
	now     time.Duration
	shots   shots
	outside outside
	posted  []progress.Entry // committed, and so kept through a restore
	record  func()           // called before the server sees its datagrams
}

// New starts a match with no players. It fails the test on a bad link, and
// whenever the game panics.
func New(t TB, game *ecs.Game, config Config) *Match {
	t.Helper()
	if game == nil {
		t.Fatalf("the game is nil; make one with ecs.Define")
	}
	m := &Match{Period: game.Rates().Tick(), t: t, game: game, random: newRandom(config.Seed, 'c'), now: epoch}
	m.link = m.parseLink(config.Link)
	m.start(t, game, config)
	m.watchShots()
	m.attachOutside()
	return m
}

func (m *Match) watchShots() {
	m.session.OnShot(func(shot rewind.Shot) { m.shots.note(shot, byServer) })
}

func (m *Match) parseLink(text string) link.Spec {
	m.t.Helper()
	spec, err := link.Parse(text)
	if err != nil {
		m.t.Fatalf("%v", err)
	}
	return spec
}

// World returns the server's world, which a test may read and write between steps.
func (m *Match) World() *ecs.World { return m.session.World() }

// Session returns the server's session.
func (m *Match) Session() *session.Session { return m.session }

// Host returns the server's host.
func (m *Match) Host() *session.Host { return m.host }

// Players returns all who have joined, in order.
func (m *Match) Players() []*Player { return m.players }

// Now returns the virtual time.
func (m *Match) Now() time.Duration { return m.now }

// Run steps through a span of virtual time.
func (m *Match) Run(d time.Duration) {
	m.t.Helper()
	for end := m.now + d - m.Period/2; m.now < end; {
		m.Step()
	}
}

// RunUntil steps until done returns true, and fails the test if that takes longer than limit.
func (m *Match) RunUntil(limit time.Duration, done func() bool) {
	m.t.Helper()
	for end := m.now + limit; !done(); m.Step() {
		if m.now >= end {
			m.t.Fatalf("the condition is still false after %v of virtual time", limit)
		}
	}
}

// Step runs every client for one tick's time, and then the server's tick.
func (m *Match) Step() {
	m.StepClients()
	m.StepServer()
}

// StepClients is the first half of [Match.Step].
func (m *Match) StepClients() {
	m.network.dispatch(m.now)
	for _, p := range m.players {
		p.run(m.now, m.now+m.Period)
	}
	m.now += m.Period
	m.mourn()
	m.network.collect(m.now, m.players)
}

// StepServer is the second half of [Match.Step]. It does none of the simulation's own work.
func (m *Match) StepServer() {
	if m.record != nil {
		m.record()
	}
	m.step(m.t, m.now, &m.network.inbound)
	m.serveOutside()
}

// Token mints a join token for a player, good for a minute.
func (m *Match) Token(playerID string) transport.Token { return m.mint(playerID, 0) }

func (m *Match) mint(playerID string, resumes time.Duration) transport.Token {
	token, err := transport.Mint(m.key, transport.Claims{Session: sessionID, Player: playerID, Expires: m.now + tokenLife, Resumes: resumes}, m.random)
	if err != nil {
		m.t.Fatalf("player %q: %v", playerID, err)
	}
	return token
}
