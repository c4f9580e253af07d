package sessiontest

import (
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

const sessionID = "test"

// server is a host with one session. What it does depends only on its seed and what it receives.
type server struct {
	key     transport.Key
	host    *session.Host
	session *session.Session
	network network
	hosting session.Config
	down    bool // after a crash, or during a migration
}

func newRandom(seed uint64, stream byte) *rand.ChaCha8 {
	key := [32]byte{31: stream}
	binary.LittleEndian.PutUint64(key[:], seed)
	return rand.NewChaCha8(key)
}

func (s *server) start(t TB, game *ecs.Game, config Config) {
	t.Helper()
	random, started := newRandom(config.Seed, 's'), time.Now()
	_, _ = random.Read(s.key[:])
	s.network.byAddress = map[netip.AddrPort]*Player{}
	s.hosting = session.Config{
		Key: s.key, Out: &s.network, Random: random, Logger: config.Logger,
		Stopwatch: func() time.Duration { return time.Since(started) },
		Prepare:   config.Prepare,
	}
	s.host = session.NewHost(s.hosting)
	var err error
	if s.session, err = s.host.Open(sessionID, game, ecs.Settings{Seed: config.Seed, Seats: config.Seats, Match: config.Settings, Roster: config.Roster}); err != nil {
		t.Fatalf("%v", err)
	}
}

// step hands over what has arrived, and runs a tick.
func (s *server) step(t TB, now time.Duration, inbound *batch) {
	if s.down {
		return
	}
	for _, d := range inbound.list {
		s.host.Receive(d.at, d.peer, inbound.data(d))
	}
	s.host.Tick(now)
	if _, err := s.session.Ended(); err != nil {
		t.Fatalf("%v", err)
	}
}
